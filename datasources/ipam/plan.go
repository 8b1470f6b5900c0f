package ipam

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strconv"

	"go4.org/netipx"
)

// plan is a checked request, and how far claims with it have come.
type plan struct {
	pool     netip.Prefix
	poolText string
	space    string
	subnet   bool
	// excluded lies within the pool. For single addresses it includes the network and broadcast addresses.
	excluded exclusions
	// next has the length that is asked for. Nothing below it is free.
	next netip.Prefix
}

func newPlan(r request, shared exclusions) (*plan, error) {
	pool, err := parseCIDR("pool", r.Pool)
	if err != nil {
		return nil, err
	}
	own, err := parseExclusions(r.Exclude)
	if err != nil {
		return nil, err
	}
	excluded := append(own.within(pool), shared.within(pool)...)
	first, last, length := pool.Addr(), netipx.PrefixLastIP(pool), pool.Addr().BitLen()
	switch {
	case r.PrefixLength != nil:
		if *r.PrefixLength < pool.Bits() || *r.PrefixLength > length {
			return nil, fmt.Errorf("a /%d does not fit the pool %s; prefix_length must be from %d to %d",
				*r.PrefixLength, pool, pool.Bits(), length)
		}
		length = *r.PrefixLength
	case first == last || first.Is4() && first.Next() == last:
		return nil, fmt.Errorf("the pool %s has only network and broadcast addresses; use a larger pool, or take them with prefix_length = %d",
			pool, length)
	case first.Is4():
		excluded = append(excluded, netipx.IPRangeFrom(first, first), netipx.IPRangeFrom(last, last))
	default:
		excluded = append(excluded, netipx.IPRangeFrom(first, first))
	}
	if excluded, err = merge(excluded); err != nil {
		return nil, err
	}
	return &plan{pool: pool, poolText: pool.String(), space: r.Space, subnet: r.PrefixLength != nil,
		excluded: excluded, next: netip.PrefixFrom(first, length)}, nil
}

func (p *plan) lowestFree(t *tree) (netip.Prefix, error) {
	for p.pool.Contains(p.next.Addr()) {
		block, found := t.lowest(p.pool, p.next)
		if !found {
			break
		}
		ahead := p.excluded.from(block.Addr())
		if len(ahead) == 0 || block.Addr().Less(ahead[0].From()) && !block.Contains(ahead[0].From()) {
			p.next = block
			return block, nil
		}
		lastTouched := netip.PrefixFrom(ahead[0].To(), block.Bits())
		p.next = netip.PrefixFrom(netipx.PrefixLastIP(lastTouched).Next(), block.Bits())
	}
	return netip.Prefix{}, p.exhausted(t)
}

func (p *plan) exhausted(t *tree) error {
	where, wanted, note := p.poolText, "address", ", counting the network address"
	if p.space != "" {
		where += fmt.Sprintf(" in the space %q", p.space)
	}
	if p.subnet {
		wanted, note = fmt.Sprintf("/%d", p.next.Bits()), ""
	} else if p.pool.Addr().Is4() {
		note = ", counting the network and broadcast addresses"
	}
	return fmt.Errorf("the pool %s is exhausted: no %s is free among its %d addresses (%d held, %d excluded%s); release unused claims or use a larger pool",
		where, wanted, blockSize(p.pool.Addr().BitLen()-p.pool.Bits()), t.held(p.pool), p.excluded.size(), note)
}

// valueOf writes the JSON directly: addresses need no escaping.
func (p *plan) valueOf(block netip.Prefix) json.RawMessage {
	address, length, more := block.Addr().String(), strconv.Itoa(p.pool.Bits()), ""
	if p.subnet {
		length = strconv.Itoa(block.Bits())
		more = `,"prefix_length":` + length
	}
	return json.RawMessage(`{"address":"` + address + `","cidr":"` + address + "/" + length + `","pool":"` + p.poolText + `"` + more + "}")
}
