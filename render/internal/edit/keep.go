package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// Keep returns the set with the hand edits in files added to it. written lists the resources of the variant's last
// render. The warnings say what could not be kept.
func (s Set) Keep(bundle krm.Bundle, written []krm.ID, files []HandEdit, reason string) (kept Set, warnings diag.List, err error) {
	g := newGenerated(bundle)
	pairs, err := newPairing(s, g, written).pairUp(files)
	if err != nil {
		return nil, nil, err
	}
	kept = s
	for _, p := range pairs {
		changes, warning, err := p.record(g, s.of(p.subject), reason)
		if err != nil {
			return nil, nil, err
		}
		kept, warnings = append(kept.where(func(c *Change) bool { return c.Subject != p.subject }), changes...), append(warnings, warning...)
	}
	return kept.sorted(), warnings, nil
}

// record returns all the changes that the pair's subject has from now on.
func (p *pair) record(g generated, old Set, reason string) (Set, diag.List, error) {
	current := g.root(p.subject, old)
	origin, unseen := p.origin(current, old)
	changes := changesBetween(origin, p.edited, old)
	result, _ := apply(origin, changes, strict)
	if !krm.Equal(result, p.edited) {
		return nil, nil, diag.Errorf(diag.Pos{File: p.file}, "factmill cannot turn this edit into changes that give it back").
			Hintf("this is a bug in factmill; please report it with the file")
	}
	subject, touched := p.subject, changesBetween(p.base, p.edited, nil)
	if origin == nil && p.edited != nil && subject.File == "" {
		subject = subjectOf(idOf(p.edited))
	}
	for _, c := range changes {
		c.Subject = subject
		c.inherit(old, slices.ContainsFunc(touched, c.overlaps), reason)
	}
	// What the facts have come to say by themselves needs no keeping.
	_, outcomes := apply(current, changes, strict)
	for _, outcome := range outcomes {
		if outcome.Idle {
			changes = changes.where(func(c *Change) bool { return c != outcome.Change })
		}
	}
	for _, c := range unseen {
		if !slices.ContainsFunc(changes, c.overlaps) && !slices.ContainsFunc(touched, c.overlaps) {
			changes = append(changes, c)
		}
	}
	return changes, p.losses(result), nil
}

// origin returns what was generated when the base was written, and the old changes that the base shows nothing of.
func (p *pair) origin(current *yaml.Node, old Set) (origin *yaml.Node, unseen Set) {
	replayed, outcomes := apply(current, old, strict)
	isCurrent := krm.Equal(replayed, p.base) && (replayed == nil || len(diffComments(nil, nil, replayed, nil, p.base)) == 0)
	var inverses Set
	inverted := map[*Change]*Change{}
	for _, outcome := range outcomes {
		if isCurrent = isCurrent && outcome.Clashes == nil; outcome.Idle {
			unseen = append(unseen, outcome.Change)
			continue
		}
		inverse := outcome.inverse()
		inverses, inverted[inverse] = append(inverses, inverse), outcome.Change
	}
	if isCurrent {
		return current, unseen
	}
	origin, outcomes = apply(p.base, inverses, undoing)
	for _, outcome := range outcomes {
		if outcome.Idle || outcome.Clashes != nil {
			unseen = append(unseen, inverted[outcome.Change])
		}
	}
	return origin, unseen
}

// changesBetween returns the changes to data and comments, without their subjects and reasons.
func changesBetween(origin, edited *yaml.Node, old Set) Set {
	var changes Set
	for _, c := range diff(nil, origin, edited) {
		c.Was, c.Now = bare(c.Was), bare(c.Now)
		changes = append(changes, c.layered(old)...)
	}
	if result, _ := apply(origin, changes, strict); result != nil && edited != nil {
		changes = append(changes, diffComments(nil, nil, result, nil, edited)...)
	}
	return changes
}

// layered splits an addition into what an old change had added and what has been added to that since, so that a
// second annotation does not take over the first one's reason.
func (c *Change) layered(old Set) Set {
	earlier := old.first(c.samePlace)
	if earlier == nil || !c.isAddition() || !isCollection(earlier.Now) {
		return Set{c}
	}
	layers := Set{c}
	for _, part := range diff(c.Field, earlier.Now, c.Now) {
		if part.isAddition() {
			c.Now = (&merger{}).change(c.Now, part.inverse(), len(c.Field))
			layers = append(layers, part.layered(old)...)
		}
	}
	return layers
}

// inherit gives a change its reason: that of the old change in its place, unless this hand edit touched it.
func (c *Change) inherit(old Set, touched bool, reason string) {
	earlier := old.first(c.samePlace)
	if earlier != nil {
		c.remarks, touched = earlier.remarks, touched && !krm.Equal(earlier.Now, c.Now)
	} else if earlier = old.first(c.overlaps); earlier == nil || touched && len(earlier.Field) < len(c.Field) {
		c.Reason = reason
		return
	}
	switch {
	case !touched:
		c.Reason = earlier.Reason
	case c.Now == nil || c.Comment != "" || isOneLine(c.Now):
		c.Reason = reason
	case slices.Contains(strings.Split(earlier.Reason, "; "), reason):
		c.Reason = earlier.Reason
	default: // a list or text may still hold the earlier edit
		c.Reason = earlier.Reason + "; " + reason
	}
}

// Rebase makes the wanted changes that clash replace what is generated now.
func (s Set) Rebase(bundle krm.Bundle, wanted func(*Change) bool, flags string) (Set, error) {
	g, rebased := newGenerated(bundle), s
	var problems diag.List
	for _, subject := range s.subjects() {
		old := s.of(subject)
		current := g.root(subject, old)
		_, outcomes := apply(current, old, strict)
		var clashing Set
		for _, outcome := range outcomes {
			if outcome.Clashes != nil && wanted(outcome.Change) {
				clashing = append(clashing, outcome.Change)
			}
		}
		// What is inside an addition goes with it.
		clashing = old.where(func(c *Change) bool { return c.Comment == "" && slices.ContainsFunc(clashing, c.overlaps) })
		result, outcomes := apply(current, clashing, forced)
		for _, outcome := range outcomes {
			for _, clash := range outcome.Conflicts() {
				problems.Add(outcome.Describe(clash, flags))
			}
		}
		rebased = rebased.where(func(c *Change) bool { return !slices.Contains(clashing, c) })
		for _, c := range diff(nil, current, result) {
			c.Subject, c.Was, c.Now = subject, bare(c.Was), bare(c.Now)
			c.inherit(clashing, false, clashing[0].Reason)
			rebased = append(rebased, c)
		}
	}
	return rebased.sorted(), problems.Err()
}

// To returns the changes to a resource or file of the output. id is zero for a file.
func (s Set) To(id krm.ID, file string, written []krm.ID) Set {
	if id == (krm.ID{}) {
		return s.of(Subject{File: file})
	}
	p := newPairing(s, generated{}, written)
	return s.of(p.subject(p.masks.id(id), false))
}
