package manual

import (
	"testing"

	"github.com/factmill/factmill/plugins"
)

func TestPendingUnlessAnswered(t *testing.T) {
	request := []byte(`{"ask":"Which VLAN? 100% needed"}`)
	answered := plugins.Held{Key: "a", Request: request, Value: []byte(`{"value":7}`)}
	session, err := Source().Open(t.Context(), plugins.Setup{Held: []plugins.Held{answered, {Key: "b"}}})
	if err != nil {
		t.Fatal(err)
	}
	if answer, err := session.Claim(t.Context(), "a", request); err != nil || string(answer.Value) != `{"value":7}` || answer.Pending != "" {
		t.Errorf("got %+v, %v", answer, err)
	}
	if err := session.Release(t.Context(), answered); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"a", "b", "c"} {
		if answer, err := session.Claim(t.Context(), key, request); err != nil || answer.Pending != "Which VLAN? 100% needed" {
			t.Errorf("%s: got %+v, %v", key, answer, err)
		}
	}
	if _, err := session.Claim(t.Context(), "d", []byte(`{"ask":" "}`)); err == nil {
		t.Error("an empty question was accepted")
	}
}
