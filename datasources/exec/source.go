// Package exec is the built-in source that asks a program, so that a source can be written in any language.
// It also runs Ansible inventory scripts.
package exec

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/factmill/factmill/plugins"
)

// Source returns the exec source.
func Source() plugins.Source { return source{} }

type source struct{}

type config struct {
	Command  command           `json:"command" required:"true" doc:"the program, or a list of it and its arguments; no shell reads it"`
	Env      map[string]string `json:"env" secret:"true" doc:"environment variables to add to factmill's own"`
	Config   json.RawMessage   `json:"config" doc:"any value, handed to the program with each call"`
	Protocol string            `json:"protocol" choices:"json,ansible" doc:"json (the default), or ansible for an inventory script"`
}

type command []string

func (c *command) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = command{""}
		return json.Unmarshal(data, &(*c)[0])
	}
	if json.Unmarshal(data, (*[]string)(c)) != nil {
		return errors.New("command must be a string or a list of strings")
	}
	return nil
}

func (source) Describe() plugins.Description {
	return plugins.Description{
		Name:         "exec",
		Summary:      "asks a program that speaks JSON, or an Ansible inventory script",
		Config:       plugins.SchemaOf[config](),
		Query:        &plugins.Schema{Type: plugins.Any},
		Request:      &plugins.Schema{Type: plugins.Any},
		RunsPrograms: true,
	}
}

func (source) Open(_ context.Context, setup plugins.Setup) (plugins.Session, error) {
	var c config
	if err := decodeStrictly(orNull(setup.Config), &c); err != nil {
		return nil, fmt.Errorf("bad configuration: %w", err)
	}
	program, err := newProgram(c.Command, c.Env, setup.Dir)
	if err != nil {
		return nil, err
	}
	switch c.Protocol {
	case "", "json":
		return jsonSession{program: program, config: orNull(c.Config)}, nil
	case "ansible":
		if string(orNull(c.Config)) != "null" {
			return nil, errors.New("an inventory script is not given config; use env or arguments in command")
		}
		return &ansibleSession{program: program, turn: make(chan struct{}, 1)}, nil
	}
	return nil, fmt.Errorf("the protocol %q is neither json nor ansible", c.Protocol)
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func orNull(value json.RawMessage) json.RawMessage {
	if len(value) == 0 {
		return json.RawMessage("null")
	}
	return value
}
