// Package ipam is the source that hands out addresses and subnets. The lock is its only state.
package ipam

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"sync"

	"github.com/factmill/factmill/plugins"
)

type config struct {
	Exclude []string `json:"exclude" doc:"addresses, CIDRs and first-last ranges that no claim is given, in any pool or space"`
}

type request struct {
	Pool         string   `json:"pool" required:"true" doc:"the IPv4 or IPv6 CIDR to take from"`
	PrefixLength *int     `json:"prefix_length" doc:"asks for a subnet of this length instead of one address"`
	Exclude      []string `json:"exclude" doc:"addresses, CIDRs and first-last ranges that this claim is not given"`
	Space        string   `json:"space" doc:"names a network, such as a VRF, that may reuse the addresses of others"`
}

type source struct{}

// Source returns the ipam source.
func Source() plugins.Source { return source{} }

func (source) Describe() plugins.Description {
	return plugins.Description{
		Name: "ipam", Summary: "Hands out IPv4 and IPv6 addresses and subnets from a CIDR",
		Config: plugins.SchemaOf[config](), Request: plugins.SchemaOf[request](), LockOnly: true,
	}
}

func (source) Open(_ context.Context, setup plugins.Setup) (plugins.Session, error) {
	var c config
	if err := decode("configuration", setup.Config, &c); err != nil {
		return nil, err
	}
	excluded, err := parseExclusions(c.Exclude)
	if err != nil {
		return nil, err
	}
	s := &session{excluded: excluded, trees: map[network]*tree{}, plans: map[string]*plan{},
		claims: make(map[string]claim, len(setup.Held))}
	for _, held := range setup.Held {
		if err := s.restore(held); err != nil {
			return nil, fmt.Errorf("the lock's record of %s is damaged (%w); restore it from version control", held.Key, err)
		}
	}
	return s, nil
}

func decode[T any](what string, raw json.RawMessage, into *T) error {
	if len(raw) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("bad %s: %w", what, err)
	}
	return nil
}

// network is a set of addresses that pools share.
type network struct {
	space string
	ipv4  bool
}

type claim struct {
	block, pool netip.Prefix
	value       json.RawMessage
	allocation  plugins.Allocation
}

type session struct {
	excluded exclusions

	mu     sync.Mutex
	trees  map[network]*tree
	claims map[string]claim
	plans  map[string]*plan // by the request's text, since a fleet repeats a few requests many times
}

func (s *session) treeOf(space string, block netip.Prefix) *tree {
	n := network{space, block.Addr().Is4()}
	if s.trees[n] == nil {
		s.trees[n] = &tree{}
	}
	return s.trees[n]
}

func (s *session) hold(key string, c claim) {
	s.claims[key] = c
	s.treeOf(c.allocation.Space, c.block).change(c.block, c.pool, +1)
}

func (s *session) restore(held plugins.Held) error {
	if held.Allocation == nil && held.Value == nil {
		return nil
	}
	if held.Allocation == nil {
		return errors.New("it has no allocation")
	}
	block, err := netip.ParsePrefix(held.Allocation.CIDR)
	if err != nil {
		return fmt.Errorf("%q is not a CIDR", held.Allocation.CIDR)
	}
	pool, err := netip.ParsePrefix(held.Allocation.Pool)
	if err != nil {
		return fmt.Errorf("its pool %q is not a CIDR", held.Allocation.Pool)
	}
	s.hold(held.Key, claim{block.Masked(), pool.Masked(), held.Value, *held.Allocation})
	return nil
}

func (s *session) Claim(ctx context.Context, key string, raw json.RawMessage) (plugins.Answer, error) {
	if err := ctx.Err(); err != nil {
		return plugins.Answer{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c, held := s.claims[key]
	if c.value == nil {
		p, err := s.planFor(raw)
		if err != nil {
			return plugins.Answer{}, err
		}
		if !held {
			if c.block, err = p.lowestFree(s.treeOf(p.space, p.pool)); err != nil {
				return plugins.Answer{}, err
			}
			c.pool = p.pool
			c.allocation = plugins.Allocation{CIDR: c.block.String(), Pool: p.poolText, Space: p.space}
			s.hold(key, c)
		}
		c.value = p.valueOf(c.block)
		s.claims[key] = c
	}
	allocation := c.allocation
	return plugins.Answer{Value: c.value, Allocation: &allocation}, nil
}

func (s *session) planFor(raw json.RawMessage) (*plan, error) {
	if p := s.plans[string(raw)]; p != nil {
		return p, nil
	}
	var r request
	if err := decode("request", raw, &r); err != nil {
		return nil, err
	}
	p, err := newPlan(r, s.excluded)
	if err == nil {
		s.plans[string(raw)] = p
	}
	return p, err
}

func (s *session) Release(_ context.Context, held plugins.Held) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c, ok := s.claims[held.Key]; ok {
		delete(s.claims, held.Key)
		s.treeOf(c.allocation.Space, c.block).change(c.block, c.pool, -1)
		s.plans = map[string]*plan{} // they would resume above the freed block
	}
	return nil
}

func (*session) Read(context.Context, json.RawMessage) (plugins.Answer, error) {
	return plugins.Answer{}, errors.New("ipam does not answer data blocks; use a claim block")
}

func (*session) Close() error { return nil }
