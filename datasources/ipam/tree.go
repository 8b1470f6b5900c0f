package ipam

import (
	"encoding/binary"
	"math"
	"math/big"
	"net/netip"
)

// route is an address as a way down the tree, first bit first.
type route [2]uint64

func routeOf(addr netip.Addr) route {
	b := addr.As16()
	if addr.Is4() {
		return route{uint64(binary.BigEndian.Uint32(b[12:])) << 32}
	}
	return route{binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

func (r *route) addr(ipv4 bool) netip.Addr {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:8], r[0])
	binary.BigEndian.PutUint64(b[8:], r[1])
	if ipv4 {
		return netip.AddrFrom4([4]byte(b[:4]))
	}
	return netip.AddrFrom16(b)
}

func (r *route) half(depth uint8) uint64 { return r[depth/64&1] >> (63 - depth%64) & 1 }

// startUpperHalf moves to the first address in the upper half of the block at that depth.
func (r *route) startUpperHalf(depth uint8) {
	bit := uint64(1) << (63 - depth%64)
	r[depth/64] = r[depth/64]&^(bit-1) | bit
	if depth < 64 {
		r[1] = 0
	}
}

// tree holds the allocations of one network. No operation takes more steps than a few for each bit of an address.
type tree struct{ root *node }

// node is the block whose prefix length is its depth. A block with no allocation in it has no node.
type node struct {
	halves [2]*node
	// claims counts the allocations of exactly this block, and whole those of them whose pool is this block too.
	claims, whole int32
	// largest is the prefix length of the largest free block within.
	largest uint8
}

const nothingFree = math.MaxUint8

// change adds an allocation, or with a delta of -1 removes it.
func (t *tree) change(block, pool netip.Prefix, delta int32) {
	to, length := routeOf(block.Addr()), uint8(block.Bits())
	var links [129]**node
	link := &t.root
	for depth := uint8(0); ; depth++ {
		if *link == nil {
			*link = &node{}
		}
		links[depth] = link
		if depth == length {
			break
		}
		link = &(*link).halves[to.half(depth)]
	}
	(*link).claims += delta
	if block == pool {
		(*link).whole += delta
	}
	for depth := int(length); depth >= 0; depth-- {
		n := *links[depth]
		before := n.largest
		switch {
		case n.claims > 0:
			n.largest = nothingFree
		case n.halves == [2]*node{}:
			*links[depth] = nil
			continue
		case n.halves[0] == nil || n.halves[1] == nil:
			n.largest = uint8(depth + 1)
		default:
			n.largest = min(n.halves[0].largest, n.halves[1].largest)
		}
		if n.largest == before {
			return
		}
	}
}

// find passes over the allocations that contain pool, which is what lets a claimed subnet serve as a pool.
func (t *tree) find(pool netip.Prefix) *node {
	to, n := routeOf(pool.Addr()), t.root
	for depth := uint8(0); n != nil && int(depth) < pool.Bits(); depth++ {
		n = n.halves[to.half(depth)]
	}
	return n
}

// lowest returns the first free block of pool that is not below from, and of the same length.
func (t *tree) lowest(pool, from netip.Prefix) (netip.Prefix, bool) {
	n := t.find(pool)
	switch {
	case n == nil:
		return from, true
	case n.whole > 0:
		return from, false
	case from.Bits() == pool.Bits():
		return from, n.halves == [2]*node{}
	}
	at := routeOf(from.Addr())
	found := n.seek(&at, uint8(pool.Bits()), uint8(from.Bits()))
	return netip.PrefixFrom(at.addr(from.Addr().Is4()), from.Bits()), found
}

// seek advances at to a free block of that length in one of n's halves.
func (n *node) seek(at *route, depth, length uint8) bool {
	for side := at.half(depth); ; side++ {
		if half := n.halves[side]; half == nil || half.largest <= length && half.seek(at, depth+1, length) {
			return true
		}
		if side == 1 {
			return false
		}
		at.startUpperHalf(depth)
	}
}

// held counts the addresses of pool that allocations keep from it.
func (t *tree) held(pool netip.Prefix) *big.Int {
	n, hostBits := t.find(pool), pool.Addr().BitLen()-pool.Bits()
	total := new(big.Int)
	if n != nil {
		n.count(total, hostBits, n.whole)
	}
	return total
}

func (n *node) count(total *big.Int, hostBits int, claims int32) {
	if claims > 0 {
		total.Add(total, blockSize(hostBits))
		return
	}
	for _, half := range n.halves {
		if half != nil {
			half.count(total, hostBits-1, half.claims)
		}
	}
}

func blockSize(hostBits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(hostBits)) }
