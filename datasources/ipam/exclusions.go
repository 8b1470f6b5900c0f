package ipam

import (
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"
)

// exclusions are in order and do not overlap.
type exclusions []netipx.IPRange

func parseExclusions(texts []string) (exclusions, error) {
	var ranges exclusions
	for _, text := range texts {
		r, err := parseRange(text)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return merge(ranges)
}

func merge(ranges exclusions) (exclusions, error) {
	var builder netipx.IPSetBuilder
	for _, r := range ranges {
		builder.AddRange(r)
	}
	set, err := builder.IPSet()
	if err != nil {
		return nil, err
	}
	return set.Ranges(), nil
}

func parseRange(text string) (netipx.IPRange, error) {
	if strings.Contains(text, "/") {
		block, err := parseCIDR("exclusion", text)
		return netipx.RangeOfPrefix(block), err
	}
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	var ends [2]netip.Addr
	for i, end := range []string{from, to} {
		addr, err := netip.ParseAddr(strings.TrimSpace(end))
		if err != nil || addr.Zone() != "" || addr.Is4In6() {
			return netipx.IPRange{}, fmt.Errorf("the exclusion %q is not an address, a CIDR or a range such as 10.0.0.1-10.0.0.9", text)
		}
		ends[i] = addr
	}
	r := netipx.IPRangeFrom(ends[0], ends[1])
	if !r.IsValid() {
		return r, fmt.Errorf("the exclusion %q must run from a lower address to a higher one of the same IP version", text)
	}
	return r, nil
}

func parseCIDR(what, text string) (netip.Prefix, error) {
	block, err := netip.ParsePrefix(text)
	switch {
	case err != nil || block.Addr().Is4In6():
		return block, fmt.Errorf("the %s %q is not a CIDR such as 10.0.0.0/24 or fd00::/64", what, text)
	case block != block.Masked():
		return block, fmt.Errorf("the %s %s has host bits set; did you mean %s?", what, text, block.Masked())
	}
	return block, nil
}

// within returns the parts that lie in pool.
func (e exclusions) within(pool netip.Prefix) exclusions {
	whole := netipx.RangeOfPrefix(pool)
	var parts exclusions
	for _, r := range e.from(whole.From()) {
		if !r.Overlaps(whole) {
			break
		}
		first, last := r.From(), r.To()
		if first.Less(whole.From()) {
			first = whole.From()
		}
		if whole.To().Less(last) {
			last = whole.To()
		}
		parts = append(parts, netipx.IPRangeFrom(first, last))
	}
	return parts
}

// from drops the ranges that end below addr.
func (e exclusions) from(addr netip.Addr) exclusions {
	i, _ := slices.BinarySearchFunc(e, addr, func(r netipx.IPRange, a netip.Addr) int { return r.To().Compare(a) })
	return e[i:]
}

func (e exclusions) size() *big.Int {
	total := big.NewInt(int64(len(e)))
	for _, r := range e {
		total.Add(total, new(big.Int).SetBytes(r.To().AsSlice()))
		total.Sub(total, new(big.Int).SetBytes(r.From().AsSlice()))
	}
	return total
}
