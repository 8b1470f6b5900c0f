package helm

import (
	"math/rand/v2"
	"slices"
	"text/template/parse"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/helm/wire"
)

// world is one set of answers to the clock and random functions. The answers are made up, and fixed by the world's
// number. They differ as much as they can from world to world, so output that is the same in all depends on none.
type world struct {
	number int
	// wanted is how many worlds it takes to try the functions that were called.
	wanted int
	calls  []wire.Call
	draws  uint64
}

// dice returns numbers that are new for each call of a function, but the same in every world.
func (w *world) dice() *rand.Rand {
	w.draws++
	return rand.New(rand.NewPCG(w.draws, 0))
}

// consult records a call of a function whose answers it takes so many worlds to try.
func (e *executor) consult(function string, worlds int) *world {
	w := e.world
	if e.file.isNotes() {
		return w
	}
	w.wanted = max(w.wanted, worlds)
	if w.number == 0 {
		call := wire.Call{Function: function, For: diag.Pos{File: e.file.path, Line: e.out.current}, At: e.locate(function)}
		if !slices.Contains(w.calls, call) {
			w.calls = append(w.calls, call)
		}
	}
	return w
}

// locate returns the first mention of a function in the innermost running template that has one.
func (e *executor) locate(function string) diag.Pos {
	for _, t := range slices.Backward(slices.Insert(slices.Clone(e.entered), 0, e.templates.Lookup(e.file.name))) {
		if file := e.set.byName[t.ParseName]; file != nil {
			if node := firstMention(t.Root, function); node != nil {
				return diag.Pos{File: file.path, Line: lineAt(lineStarts(file.text), node.Position())}
			}
		}
	}
	return diag.Pos{File: e.file.path}
}

func firstMention(node parse.Node, function string) parse.Node {
	var parts []parse.Node
	switch node := node.(type) {
	case *parse.IdentifierNode:
		if node.Ident == function {
			return node
		}
	case *parse.ListNode:
		if node != nil {
			parts = node.Nodes
		}
	case *parse.ActionNode:
		parts = []parse.Node{node.Pipe}
	case *parse.ChainNode:
		parts = []parse.Node{node.Node}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			parts = append(parts, command.Args...)
		}
	default:
		if branch := branchOf(node); branch != nil {
			parts = []parse.Node{branch.Pipe, branch.List, branch.ElseList}
		}
	}
	for _, part := range parts {
		if found := firstMention(part, function); found != nil {
			return found
		}
	}
	return nil
}
