package plugins_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/factmill/factmill/plugins"
)

func TestSchemaOf(t *testing.T) {
	type Common struct {
		Token string `json:"token" secret:"true"`
	}
	type config struct {
		Common
		Pool    netip.Prefix `json:"pool,omitempty" required:"true" doc:"the range"`
		Kinds   []string     `json:"kinds" choices:"a,b"`
		Weights map[string]float64
		Size    *uint8
		Raw     json.RawMessage
		Next    *config
		Skipped bool `json:"-"`
	}
	of := func(t plugins.Type) *plugins.Schema { return &plugins.Schema{Type: t} }
	want := &plugins.Schema{Type: plugins.Object, Fields: []plugins.Field{
		{Name: "token", Secret: true, Schema: of(plugins.String)},
		{Name: "pool", Required: true, Doc: "the range", Schema: of(plugins.String)},
		{Name: "kinds", Schema: &plugins.Schema{Type: plugins.List, Items: &plugins.Schema{Type: plugins.String, Choices: []string{"a", "b"}}}},
		{Name: "weights", Schema: &plugins.Schema{Type: plugins.Map, Items: of(plugins.Number)}},
		{Name: "size", Schema: of(plugins.Integer)},
		{Name: "raw", Schema: of(plugins.Any)},
		{Name: "next", Schema: of(plugins.Any)},
	}}
	if diff := cmp.Diff(want, plugins.SchemaOf[config]()); diff != "" {
		t.Error(diff)
	}
}

type counterConfig struct {
	Prefix string `json:"prefix"`
	closed *bool
}

func (c *counterConfig) Close() error {
	*c.closed = true
	return nil
}

func TestTypedSource(t *testing.T) {
	type query struct{ N any }
	closed := false
	source := plugins.NewSource("counter", "Counts.",
		plugins.Opens(func(_ context.Context, c *counterConfig, _ plugins.Setup) error {
			c.closed = &closed
			return nil
		}),
		plugins.Reads(func(_ context.Context, c *counterConfig, q query) ([]any, error) {
			if q.N == nil {
				return nil, fmt.Errorf("wrapped: %w", plugins.Pending("ticket %d", 7))
			}
			return []any{c.Prefix, q.N}, nil
		}))
	if d := source.Describe(); d.Query == nil || d.Request != nil {
		t.Errorf("a source that only reads is described as %+v", d)
	}
	if _, err := source.Open(t.Context(), plugins.Setup{Config: []byte(`{"prefx":"p"}`)}); err == nil {
		t.Error("an unknown key was accepted")
	}
	session, err := source.Open(t.Context(), plugins.Setup{Config: []byte(`{"prefix":"p"}`)})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := session.Read(t.Context(), []byte(`{"n":9007199254740993}`)); err != nil || string(got.Value) != `["p",9007199254740993]` {
		t.Errorf("got %s, %v", got.Value, err)
	}
	if got, err := session.Read(t.Context(), nil); err != nil || got.Pending != "ticket 7" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := session.Claim(t.Context(), "key", nil); err == nil {
		t.Error("a source without claims answered one")
	}
	if err := session.Close(); err != nil || !closed {
		t.Errorf("closed is %t, with error %v", closed, err)
	}
}

func TestRetry(t *testing.T) {
	cause := errors.New("busy")
	err := fmt.Errorf("wrapped: %w", plugins.Retry(cause, time.Second))
	if after, retry := plugins.RetryAfter(err); !retry || after != time.Second || !errors.Is(err, cause) {
		t.Errorf("got %v, %t", after, retry)
	}
	if _, retry := plugins.RetryAfter(cause); retry || plugins.Retry(nil, 0) != nil {
		t.Error("an error that was not marked counts as passing")
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"json", `{"b": 18446744073709551617, "a": 1}`, `{"b":18446744073709551617,"a":1}`},
		{"yaml", "a: no\n", `{"a":"no"}`},
		{"csv", "Name,Site\na,b\n", `[{"name":"a","site":"b"}]`},
		{"text", "a\n", `"a\n"`},
		{"json", "<html>", ""},
		{"xml", "<a/>", ""},
	} {
		if got, err := plugins.Decode(c.format, "reply", []byte(c.text)); string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s %q: got %s, %v", c.format, c.text, got, err)
		}
	}
}

func TestFunctionKeepsComments(t *testing.T) {
	f := plugins.NewFunction("scale", "Scales.", func(_ context.Context, c struct{ Replicas int }, p *plugins.Package) error {
		deployment := p.OfKind("Deployment")[0]
		if plugins.Set(deployment, 1, "kind", "inside") == nil {
			t.Error("a key was set inside a string")
		}
		p.AddFile("app.txt", []byte(p.Target+"/"+p.App+plugins.Text(deployment, "no", "such")))
		return errors.Join(plugins.Set(deployment, c.Replicas, "spec", "replicas"), plugins.Set(deployment, "on", "metadata", "labels", "mesh"),
			p.Add(map[string]string{"kind": "Namespace"}))
	})
	got, err := f.Run(t.Context(), plugins.FunctionInput{Config: []byte(`{"replicas":3}`), Target: "lab", App: "web",
		Resources: [][]byte{[]byte("# licence\n\nkind: Deployment\nspec:\n  replicas: 1 # why\n"), []byte("kind: Service\n")}})
	want := plugins.FunctionOutput{Files: []plugins.File{{Path: "app.txt", Data: []byte("lab/web")}}, Resources: [][]byte{
		[]byte("# licence\n\nkind: Deployment\nspec:\n  replicas: 3 # why\nmetadata:\n  labels:\n    mesh: \"on\"\n"),
		[]byte("kind: Service\n"), []byte("kind: Namespace\n")}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := f.Run(t.Context(), plugins.FunctionInput{Resources: [][]byte{[]byte("- a")}}); err == nil || !strings.Contains(err.Error(), "not a map") {
		t.Errorf("a list as a resource gives %v", err)
	}
}
