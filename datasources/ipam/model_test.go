package ipam

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/factmill/factmill/plugins"
)

func TestMain(m *testing.M) {
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.steps": "80", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, setting); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// universe is how many addresses the model has.
const universe = 64

type span struct{ first, size int }

type modelRequest struct {
	pool, excluded span
	subnetSize     int // 0 for one address
	space          string
}

type modelClaim struct {
	modelRequest
	block span
}

func modelLowest(r modelRequest, ipv4 bool, shared span, claims map[string]modelClaim) (span, bool) {
	var taken [universe]bool
	mark := func(s span) {
		for i := range s.size {
			taken[s.first+i] = true
		}
	}
	mark(shared)
	mark(r.excluded)
	end := r.pool.first + r.pool.size
	for _, c := range claims {
		contains := c.block.first <= r.pool.first && end <= c.block.first+c.block.size
		if c.space == r.space && (!contains || c.pool == r.pool) {
			mark(c.block)
		}
	}
	if r.subnetSize == 0 {
		taken[r.pool.first] = true
		taken[end-1] = taken[end-1] || ipv4
	}
	for size, at := max(r.subnetSize, 1), r.pool.first; at < end; at += size {
		if !slices.Contains(taken[at:at+size], true) {
			return span{at, size}, true
		}
	}
	return span{}, false
}

func TestAgainstABitmap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := netip.MustParseAddr(rapid.SampledFrom([]string{"0.0.0.0", "255.255.255.192", "fd00::", strings.Repeat("ffff:", 7) + "ffc0"}).Draw(t, "base"))
		addr := func(offset int) netip.Addr {
			b := base.AsSlice()
			b[len(b)-1] += byte(offset)
			a, _ := netip.AddrFromSlice(b)
			return a
		}
		cidr := func(s span) netip.Prefix {
			return netip.PrefixFrom(addr(s.first), base.BitLen()-slices.Index([]int{1, 2, 4, 8, 16, 32, 64}, s.size))
		}
		exclude := func(s span) []string { return []string{fmt.Sprintf("%s-%s", addr(s.first), addr(s.first+s.size-1))} }
		spans := rapid.Custom(func(t *rapid.T) span {
			return span{rapid.IntRange(0, universe-5).Draw(t, "first"), rapid.IntRange(1, 5).Draw(t, "size")}
		})
		requests := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) modelRequest {
			size := universe >> rapid.IntRange(0, 6).Draw(t, "depth")
			return modelRequest{span{size * rapid.IntRange(0, universe/size-1).Draw(t, "pool"), size}, spans.Draw(t, "excluded"),
				size >> rapid.IntRange(0, 9).Draw(t, "split"), rapid.SampledFrom([]string{"", "", "b"}).Draw(t, "space")}
		}), 1, 8).Draw(t, "requests")
		shared := spans.Draw(t, "shared")
		configText, _ := json.Marshal(config{exclude(shared)})
		session, claims, lock := open(t, string(configText), nil), map[string]modelClaim{}, map[string]plugins.Held{}
		keys := rapid.Map(rapid.IntRange(0, 60), func(i int) string { return fmt.Sprint(i) })

		claim := func(t *rapid.T) {
			key := keys.Draw(t, "key")
			want, ok := claims[key]
			if !ok {
				want.modelRequest = rapid.SampledFrom(requests).Draw(t, "request")
				want.block, ok = modelLowest(want.modelRequest, base.Is4(), shared, claims)
			}
			r := request{Pool: cidr(want.pool).String(), Exclude: exclude(want.excluded), Space: want.space}
			if want.subnetSize > 0 {
				r.PrefixLength = new(cidr(span{0, want.subnetSize}).Bits())
			}
			text, _ := json.Marshal(r)
			answer, err := session.Claim(context.Background(), key, text)
			if ok != (err == nil) || ok && *answer.Allocation != (plugins.Allocation{CIDR: cidr(want.block).String(), Pool: r.Pool, Space: r.Space}) {
				t.Fatalf("%s: got %v, %v; want %v, %t", text, answer.Allocation, err, want.block, ok)
			}
			if before, held := lock[key]; held && string(before.Value) != string(answer.Value) {
				t.Fatalf("%s changed from %s to %s", key, before.Value, answer.Value)
			}
			if ok {
				claims[key], lock[key] = want, plugins.Held{Key: key, Value: answer.Value, Allocation: answer.Allocation}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"claim": claim, "claim again": claim, "claim more": claim,
			"reopen": func(t *rapid.T) { session = open(t, string(configText), slices.Collect(maps.Values(lock))) },
			"release": func(t *rapid.T) {
				key := keys.Draw(t, "key")
				if err := session.Release(context.Background(), plugins.Held{Key: key}); err != nil {
					t.Fatal(err)
				}
				delete(claims, key)
				delete(lock, key)
			},
		})
	})
}
