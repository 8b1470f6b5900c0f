package starlark

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/factmill/factmill/internal/diag"
)

// context is the variable ctx.
type context struct {
	resourceList, environment *starlark.Dict
}

func (r *run) newContext() *context {
	r.resourceList = new(starlark.Dict)
	set := func(key string, v starlark.Value) { _ = r.resourceList.SetKey(starlark.String(key), v) } // a string is hashable
	set("apiVersion", starlark.String("config.kubernetes.io/v1"))
	set("kind", starlark.String("ResourceList"))
	set("items", r.resources)
	set("functionConfig", r.fromNode(r.Config))
	return &context{r.resourceList, new(starlark.Dict)}
}

func (c *context) Attr(name string) (starlark.Value, error) {
	switch name {
	case "resource_list":
		return c.resourceList, nil
	case "environment":
		return c.environment, nil
	case "open_api":
		return nil, diag.Errorf(diag.Pos{}, "ctx.open_api is not available").Hintf(`check resources against their schemas with step "schema"`)
	}
	return nil, nil
}

func (c *context) AttrNames() []string   { return []string{"environment", "resource_list"} }
func (c *context) String() string        { return contextName }
func (c *context) Type() string          { return "struct" }
func (c *context) Freeze()               {}
func (c *context) Truth() starlark.Bool  { return true }
func (c *context) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable type: %s", c.Type()) }
