package kptfn

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/memo"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
	"github.com/factmill/factmill/render/internal/starlark"
)

// scripts is the function starlark.
type scripts struct {
	compiled memo.Map[string, *starlark.Program]
}

func (f *scripts) run(c *call) error {
	settings, typed := c.config("StarlarkRun", "StarlarkFunction")
	if typed {
		c.warnOfUnknown(settings, "source", "params")
	}
	source := krm.Child(settings, "source")
	if strings.TrimSpace(c.textAt(settings, "source")) == "" {
		c.fail(c.configError(source, "the configuration has no script").Hintf("write one under source"))
	}
	if c.err != nil {
		return c.err
	}
	program, err := f.compiled.Get(source.Value, func() (*starlark.Program, error) { return starlark.Compile(starlark.Inline, source.Value), nil })
	if err != nil {
		return err
	}
	at := c.place(c.in.Config, source)
	outcome, err := starlark.Run(starlark.Job{
		Program: program, At: at, Items: c.in.Items, Config: c.in.Config, AsKpt: true,
		FirstLine: func() int {
			if at.File == "" || source.Line == 0 || source.Style&yaml.LiteralStyle == 0 {
				return 0
			}
			return source.Line + 1
		},
	})
	c.resources = make([]*krm.Resource, len(outcome.Items))
	for i, item := range outcome.Items {
		c.resources[i] = &krm.Resource{Root: item.Root}
	}
	for _, line := range outcome.Printed {
		c.report(krmfn.Info, nil, "", line.Text)
	}
	return err
}
