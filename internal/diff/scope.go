package diff

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/selector"
)

const (
	namedTargets = 3
	// Beyond these, a selector is harder to read than a few names.
	maxRequirements = 3
	maxListedValues = 3
	// maxCandidates bounds the search on fleets with very many labels.
	maxCandidates = 48
)

// Fleet holds the labels of every target, selected or not, by name.
type Fleet map[string]map[string]string

// Scope is a set of targets.
type Scope struct {
	Targets []string `json:"targets"`
	// All says that they are the whole fleet. Otherwise Selector picks exactly these, if a simple one does.
	All      bool   `json:"all,omitempty"`
	Selector string `json:"selector,omitempty"`
}

// String gives "166 targets (env=prod)".
func (s Scope) String() string { return diag.Count(len(s.Targets), "target") + " (" + s.which() + ")" }

func (s Scope) which() string {
	switch {
	case s.All && len(s.Targets) > 1:
		return "all"
	case s.Selector != "":
		return s.Selector
	}
	return diag.Enumerate(s.Targets, namedTargets)
}

// scopes describes sets of targets, each once.
type scopes struct {
	fleet Fleet
	names []string
	keys  []string
	known map[string]Scope
}

func newScopes(fleet Fleet) *scopes {
	keys := map[string]bool{}
	for _, labels := range fleet {
		for key := range labels {
			keys[key] = true
		}
	}
	return &scopes{fleet, slices.Sorted(maps.Keys(fleet)), slices.Sorted(maps.Keys(keys)), map[string]Scope{}}
}

func (s *scopes) of(targets []string) Scope {
	targets = slices.Compact(slices.Sorted(slices.Values(targets)))
	id := strings.Join(targets, "/")
	scope, found := s.known[id]
	if found {
		return scope
	}
	var others []string
	scope = Scope{Targets: targets}
	if len(targets) > 1 || len(s.names) == 1 {
		others = slices.DeleteFunc(slices.Clone(s.names), func(name string) bool {
			_, inside := slices.BinarySearch(targets, name)
			return inside
		})
		scope.All = len(others) == 0
	}
	// A target that is gone from the project and left only its output has no labels to go by.
	if len(others) > 0 && !slices.ContainsFunc(targets, func(name string) bool { return s.fleet[name] == nil }) {
		scope.Selector = simplest(s.requirements(targets, others), len(targets))
	}
	s.known[id] = scope
	return scope
}

// requirement holds for all the wanted targets. admits has a bit for each other target that it also holds for.
type requirement struct {
	text   string
	cost   int
	admits *big.Int
}

func (s *scopes) requirements(wanted, others []string) []requirement {
	var found []requirement
	try := func(text string, cost int) {
		parsed, err := selector.Parse(text)
		if err != nil {
			return
		}
		holds := func(name string) bool {
			return parsed.Matches(func(key string) (string, bool) {
				label, has := s.fleet[name][key]
				return label, has
			})
		}
		if slices.ContainsFunc(wanted, func(name string) bool { return !holds(name) }) {
			return
		}
		admits := new(big.Int)
		for i, name := range others {
			if holds(name) {
				admits.SetBit(admits, i, 1)
			}
		}
		if slices.ContainsFunc(others, func(name string) bool { return !holds(name) }) {
			found = append(found, requirement{text, cost, admits})
		}
	}
	for _, key := range s.keys {
		inside := s.labelValues(wanted, key)
		outside := slices.DeleteFunc(s.labelValues(others, key), func(label string) bool {
			_, shared := slices.BinarySearch(inside, label)
			return shared
		})
		if n := len(inside); n == 1 {
			try(key+"="+inside[0], 2)
		} else if n > 1 && n <= maxListedValues && n < len(wanted) {
			try(key+" in ("+strings.Join(inside, ",")+")", 2+n)
		}
		if n := len(outside); n == 1 {
			try(key+"!="+outside[0], 3)
		} else if n > 1 && n <= maxListedValues {
			try(key+" notin ("+strings.Join(outside, ",")+")", 3+n)
		}
		try(key, 3)
		try("!"+key, 3)
	}
	slices.SortStableFunc(found, func(a, b requirement) int { return a.cost - b.cost })
	return found[:min(len(found), maxCandidates)]
}

func (s *scopes) labelValues(targets []string, key string) []string {
	values := map[string]bool{}
	for _, name := range targets {
		if label, has := s.fleet[name][key]; has {
			values[label] = true
		}
	}
	return slices.Sorted(maps.Keys(values))
}

// simplest joins the cheapest requirements that together admit no other target. A few targets are rather named than
// described at length.
func simplest(candidates []requirement, targets int) string {
	best := requirement{cost: 100}
	if targets <= namedTargets {
		best.cost = 5
	}
	var extend func(chosen requirement, rest []requirement, depth int)
	extend = func(chosen requirement, rest []requirement, depth int) {
		switch {
		case chosen.cost >= best.cost:
		case chosen.admits.Sign() == 0:
			best = chosen
		case depth < maxRequirements:
			for i, next := range rest {
				extend(requirement{chosen.text + "," + next.text, chosen.cost + next.cost, new(big.Int).And(chosen.admits, next.admits)}, rest[i+1:], depth+1)
			}
		}
	}
	for i, first := range candidates {
		extend(first, candidates[i+1:], 1)
	}
	return best.text
}
