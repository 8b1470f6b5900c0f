package exec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	allGroup         = "all"
	ungroupedGroup   = "ungrouped"
	priorityVariable = "ansible_group_priority"

	unmeasured = -1
	measuring  = -2
)

type variables map[string]json.RawMessage

type group struct {
	name     string
	vars     variables
	parents  []*group
	priority int
	depth    int // of the longest route from all
}

// inventory is what a script prints for --list.
type inventory struct {
	groups        map[string]*group
	memberships   map[string][]*group // by host, without ancestors, all or ungrouped
	hostVars      map[string]variables
	listsHostVars bool
}

func parseInventory(object []byte) (*inventory, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, err
	}
	var meta struct{ HostVars map[string]variables }
	if json.Unmarshal(orNull(members["_meta"]), &meta) != nil {
		return nil, errors.New("_meta.hostvars must map each host to an object of variables")
	}
	delete(members, "_meta")
	inv := &inventory{groups: map[string]*group{}, memberships: map[string][]*group{}, hostVars: map[string]variables{}, listsHostVars: meta.HostVars != nil}
	maps.Copy(inv.hostVars, meta.HostVars)
	all := inv.group(allGroup)
	inv.group(ungroupedGroup)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if err := inv.addGroup(inv.group(name), members[name]); err != nil {
			return nil, fmt.Errorf("the group %q %w", name, err)
		}
	}
	for _, g := range inv.groups {
		if g != all {
			g.parents = append(g.parents, all)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inv.groups)) {
		if err := inv.groups[name].measure(); err != nil {
			return nil, err
		}
	}
	return inv, nil
}

func (inv *inventory) group(name string) *group {
	if inv.groups[name] == nil {
		inv.groups[name] = &group{name: name, priority: 1, depth: unmeasured}
	}
	return inv.groups[name]
}

func (inv *inventory) addGroup(g *group, raw json.RawMessage) error {
	var body struct {
		Hosts, Children []string
		Vars            variables
	}
	var err error
	var keys variables
	switch {
	case raw[0] == '[':
		err = json.Unmarshal(raw, &body.Hosts)
	case json.Unmarshal(raw, &keys) == nil && len(keys) > 0 && keys["hosts"] == nil && keys["vars"] == nil && keys["children"] == nil:
		// Ansible reads this as the variables of a group whose one host has the group's name.
		body.Hosts, body.Vars = []string{g.name}, keys
	default:
		err = json.Unmarshal(raw, &body)
	}
	if err != nil || slices.Contains(body.Hosts, "") || slices.Contains(body.Children, "") {
		return errors.New(`must be a list of host names, or {"hosts": [names], "vars": {...}, "children": [names]}`)
	}
	if priority, set := body.Vars[priorityVariable]; set {
		if g.priority, err = strconv.Atoi(strings.Trim(string(priority), `"`)); err != nil {
			return fmt.Errorf("has an %s that is not an integer", priorityVariable)
		}
		delete(body.Vars, priorityVariable)
	}
	g.vars = body.Vars
	for _, name := range body.Hosts {
		groups := inv.memberships[name]
		if g.name != allGroup && g.name != ungroupedGroup {
			groups = append(groups, g)
		}
		inv.memberships[name] = groups
	}
	for _, name := range body.Children {
		child := inv.group(name)
		child.parents = append(child.parents, g)
	}
	return nil
}

func (g *group) measure() error {
	if g.depth == measuring {
		return fmt.Errorf("the group %q is among its own descendants", g.name)
	}
	if g.depth != unmeasured {
		return nil
	}
	g.depth = measuring
	depth := 0
	for _, parent := range g.parents {
		if err := parent.measure(); err != nil {
			return err
		}
		depth = max(depth, parent.depth+1)
	}
	g.depth = depth
	return nil
}

// groupsOf lists a host's groups and their ancestors, from the weakest variables to the strongest.
func (inv *inventory) groupsOf(hostName string) []*group {
	pending := slices.Clone(inv.memberships[hostName])
	if len(pending) == 0 {
		pending = append(pending, inv.groups[ungroupedGroup])
	}
	found := map[*group]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if g := pending[0]; !found[g] {
			found[g] = true
			pending = append(pending, g.parents...)
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), cmp.Compare(a.name, b.name))
	})
}
