package exec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/factmill/factmill/plugins"
)

const (
	protocolVersion = 1
	maxRetryAfter   = 24 * time.Hour
)

type call struct {
	Version   int             `json:"version"`
	Operation string          `json:"operation"`
	Config    json.RawMessage `json:"config"`
	Query     json.RawMessage `json:"query,omitempty"`
	Key       string          `json:"key,omitempty"`
	Request   json.RawMessage `json:"request,omitempty"`
	Value     json.RawMessage `json:"value,omitempty"`
}

type reply struct {
	Value      json.RawMessage     `json:"value"`
	Pending    *string             `json:"pending"`
	Error      *string             `json:"error"`
	Retry      bool                `json:"retry"`
	RetryAfter float64             `json:"retry_after"`
	Sensitive  bool                `json:"sensitive"`
	Allocation *plugins.Allocation `json:"allocation"`
}

type jsonSession struct {
	program *program
	config  json.RawMessage
}

func (s jsonSession) Read(ctx context.Context, query json.RawMessage) (plugins.Answer, error) {
	return s.send(ctx, call{Operation: "read", Query: orNull(query)})
}

func (s jsonSession) Claim(ctx context.Context, key string, request json.RawMessage) (plugins.Answer, error) {
	return s.send(ctx, call{Operation: "claim", Key: key, Request: orNull(request)})
}

func (s jsonSession) Release(ctx context.Context, held plugins.Held) error {
	_, err := s.send(ctx, call{Operation: "release", Key: held.Key, Request: orNull(held.Request), Value: orNull(held.Value)})
	return err
}

func (jsonSession) Close() error { return nil }

func (s jsonSession) send(ctx context.Context, c call) (answer plugins.Answer, err error) {
	c.Version, c.Config = protocolVersion, s.config
	stdin, err := json.Marshal(c)
	if err != nil {
		return answer, err
	}
	err = s.program.ask(ctx, append(stdin, '\n'), func(object []byte) (err error) {
		answer, err = s.answerIn(object, c.Operation == "release")
		return err
	})
	return answer, err
}

func (s jsonSession) answerIn(object []byte, releasing bool) (none plugins.Answer, err error) {
	var r reply
	if err := decodeStrictly(object, &r); err != nil {
		return none, fmt.Errorf(`printed a bad reply: %w; it must be {"value": ...}, {"pending": "why"} or {"error": "text"}`, err)
	}
	hasValue := string(orNull(r.Value)) != "null"
	switch {
	case r.Error != nil && r.Pending != nil, hasValue && (r.Error != nil || r.Pending != nil):
		return none, errors.New(`printed more than one of "value", "pending" and "error"`)
	case r.Error != nil:
		err := fmt.Errorf("reports an error: %s", s.program.printable(*r.Error))
		if r.Retry {
			err = plugins.Retry(err, time.Duration(min(max(r.RetryAfter, 0), maxRetryAfter.Seconds())*float64(time.Second)))
		}
		return none, err
	case r.Pending != nil && releasing:
		return none, fmt.Errorf("has not released the claim yet: %s", s.program.printable(*r.Pending))
	case r.Pending != nil:
		if reason := s.program.printable(*r.Pending); reason != "" {
			return plugins.Answer{Pending: reason}, nil
		}
		return none, errors.New(`printed "pending" without a reason`)
	case r.Value == nil && !releasing:
		return none, errors.New(`printed none of "value", "pending" and "error"`)
	}
	if r.Allocation != nil {
		if _, err := netip.ParsePrefix(r.Allocation.CIDR); err != nil {
			return none, errors.New(`printed an allocation without a valid "cidr"; one address is a /32 or /128`)
		}
	}
	return plugins.Answer{Value: r.Value, Sensitive: r.Sensitive, Allocation: r.Allocation}, nil
}
