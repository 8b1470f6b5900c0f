package jsonnet

import (
	"unsafe"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/factmill/factmill/internal/diag"
)

const (
	maxSteps = 50_000_000
	// maxDepth keeps tailstrict calls, which the VM does not count, from overflowing Go's stack, which ends the process.
	maxDepth = 100_000
	// graceSteps may pass beyond a limit, to get from the standard library to a line of the program.
	graceSteps = 1000
)

// evalHook has the layout of jsonnet.EvalHook, whose fields only the library's own debugger can set.
// A test compares the two.
type evalHook struct {
	pre  func(interpreter *struct{}, node ast.Node)
	post func(interpreter *struct{}, node ast.Node, result interface{ unused() }, err error)
}

// meter ends an evaluation that runs away. It counts, and does not time, so that every computer agrees.
type meter struct {
	program             *Program
	steps, depth, grace int
	exceeded            *diag.Diagnostic
}

func (m *meter) attach(vm *jsonnet.VM) {
	*(*evalHook)(unsafe.Pointer(&vm.EvalHook)) = evalHook{ //nolint:gosec // see evalHook
		pre: func(_ *struct{}, node ast.Node) {
			m.steps++
			if m.depth++; m.steps > m.program.maxSteps || m.depth > maxDepth {
				m.stop(node)
			}
		},
		post: func(*struct{}, ast.Node, interface{ unused() }, error) { m.depth-- },
	}
}

// stop panics, which is a hook's only way out. The VM recovers.
func (m *meter) stop(node ast.Node) {
	at := diag.Pos{File: m.program.file}
	if where := node.Loc(); where != nil && m.program.holds(*where) {
		at = diag.Pos{File: where.FileName, Line: where.Begin.Line}
	} else if m.grace++; m.grace < graceSteps {
		return
	}
	if m.depth > maxDepth {
		m.exceeded = diag.Errorf(at, "expressions are nested more than %d deep", maxDepth).Hintf("look for a tailstrict call that never ends")
	} else {
		m.exceeded = diag.Errorf(at, "the program takes more than %d steps", m.program.maxSteps).Hintf("look for a recursion or a comprehension that runs away")
	}
	panic(m.exceeded)
}
