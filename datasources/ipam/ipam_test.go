package ipam

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/factmill/factmill/plugins"
)

func open(t interface{ Fatal(...any) }, config string, held []plugins.Held) plugins.Session {
	session, err := Source().Open(context.Background(), plugins.Setup{Config: json.RawMessage(config), Held: held})
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func TestClaimsInTurn(t *testing.T) {
	session := open(t, `{"exclude":["10.0.0.1","10.0.0.2 - 10.0.0.3"]}`, nil)
	for i, step := range [][2]string{
		{`"pool":"10.0.0.0/29"`, `{"address":"10.0.0.4","cidr":"10.0.0.4/29","pool":"10.0.0.0/29"}`},
		{`"pool":"10.0.0.0/29","space":"b"`, `"10.0.0.4"`},
		{`"pool":"10.0.0.0/24"`, `"10.0.0.5"`},
		{`"pool":"10.0.0.0/29"`, `"10.0.0.6"`},
		{`"pool":"10.0.0.0/29"`, `its 8 addresses (3 held, 5 excluded`},
		{`"pool":"10.0.0.0/16","prefix_length":24`, `{"address":"10.0.1.0","cidr":"10.0.1.0/24","pool":"10.0.0.0/16","prefix_length":24}`},
		{`"pool":"10.0.1.0/24"`, `"10.0.1.1"`},
		{`"pool":"fd00::/48"`, `"fd00::1/48"`},
		{`"pool":"fd00::/48","prefix_length":64`, `"fd00:0:0:1::/64"`},
		{`"pool":"fd00::/48","exclude":["fd00::/49"]`, `"fd00:0:0:8000::"`},
		{`"pool":"::/0","exclude":["::/0"]`, `its 340282366920938463463374607431768211456 addresses`},
		{`"pool":"255.255.255.254/31","prefix_length":32,"exclude":["255.255.255.254/31"]`, `exhausted`},
		{`"pool":"fd01::/127"`, `"fd01::1"`},
		{`"pool":"fd02::/128"`, `prefix_length = 128`},
		{`"pool":"10.1.0.0/31"`, `prefix_length = 32`},
		{`"pool":"10.1.0.0/32"`, `prefix_length = 32`},
		{`"pool":"10.1.0.5/24"`, `did you mean 10.1.0.0/24?`},
		{`"pool":"10.1.0.0"`, `is not a CIDR`},
		{`"pool":"10.1.0.0/24","prefix_length":0`, `from 24 to 32`},
		{`"pool":"10.1.0.0/24","exclude":["10.1.0.9-10.1.0.1"]`, `from a lower address`},
		{`"pool":"10.1.0.0/24","exclude":["10.1.0.1-9"]`, `is not an address`},
	} {
		answer, err := session.Claim(t.Context(), fmt.Sprint(i), json.RawMessage("{"+step[0]+"}"))
		if got := fmt.Sprint(string(answer.Value), err); !strings.Contains(got, step[1]) {
			t.Errorf("%s: got %s, want %s", step[0], got, step[1])
		}
	}
}

func TestADamagedRecordIsAnError(t *testing.T) {
	for _, allocation := range []*plugins.Allocation{nil, {CIDR: "x"}, {CIDR: "10.0.0.1/32"}} {
		_, err := Source().Open(t.Context(), plugins.Setup{Held: []plugins.Held{{Key: "a/vip", Value: []byte("{}"), Allocation: allocation}}})
		if err == nil || !strings.Contains(err.Error(), "a/vip") {
			t.Errorf("%v: got %v", allocation, err)
		}
	}
}

func Benchmark15000(b *testing.B) {
	for _, c := range []struct {
		name    string
		request func(i int) string
	}{
		{"ipv4", func(int) string { return `{"pool":"10.0.0.0/16"}` }},
		{"ipv6", func(int) string { return `{"pool":"fd00::/48"}` }},
		{"subnets", func(int) string { return `{"pool":"fd00::/48","prefix_length":64}` }},
		{"500pools", func(i int) string { return fmt.Sprintf(`{"pool":"10.%d.%d.0/24"}`, i%500/250, i%250) }},
	} {
		held := make([]plugins.Held, 15000)
		for i := range held {
			held[i] = plugins.Held{Key: fmt.Sprint(i), Request: json.RawMessage(c.request(i))}
		}
		claimAll := func(b *testing.B) {
			session := open(b, "", nil)
			for i, h := range held {
				answer, err := session.Claim(b.Context(), h.Key, h.Request)
				if err != nil {
					b.Fatal(err)
				}
				held[i].Value, held[i].Allocation = answer.Value, answer.Allocation
			}
		}
		b.Run(c.name+"/claim", func(b *testing.B) {
			for b.Loop() {
				claimAll(b)
			}
		})
		b.Run(c.name+"/open", func(b *testing.B) {
			claimAll(b)
			for b.Loop() {
				open(b, "", held)
			}
		})
	}
}
