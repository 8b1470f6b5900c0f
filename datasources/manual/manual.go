// Package manual is the source whose claims a person answers.
package manual

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/factmill/factmill/plugins"
)

type config struct {
	mu      sync.Mutex
	answers map[string]json.RawMessage
}

type request struct {
	Ask string `json:"ask" required:"true" doc:"the question, which is shown as the reason while the claim is pending"`
}

// Source returns the manual source.
func Source() plugins.Source {
	return plugins.NewSource("manual", "Waits for a person to give the value with factmill answer",
		plugins.Opens(open), plugins.Claims(claim, release), plugins.LockOnly[config]())
}

func open(_ context.Context, c *config, setup plugins.Setup) error {
	c.answers = make(map[string]json.RawMessage, len(setup.Held))
	for _, held := range setup.Held {
		c.answers[held.Key] = held.Value
	}
	return nil
}

func claim(ctx context.Context, c *config, key string, r request) (plugins.Answer, error) {
	if err := ctx.Err(); err != nil {
		return plugins.Answer{}, err
	}
	if strings.TrimSpace(r.Ask) == "" {
		return plugins.Answer{}, errors.New("ask is empty; say what is wanted, and from whom")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if value := c.answers[key]; value != nil {
		return plugins.Answer{Value: value}, nil
	}
	return plugins.Answer{Pending: r.Ask}, nil
}

func release(_ context.Context, c *config, key string, _ request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.answers, key)
	return nil
}
