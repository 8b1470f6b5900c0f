package http

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/factmill/factmill/plugins"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func ask(ctx context.Context, dir string, c config, query string) (string, error) {
	encoded, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	session, err := Source().Open(ctx, plugins.Setup{Config: encoded, Dir: dir})
	if err != nil {
		return "", err
	}
	answer, err := session.Read(ctx, json.RawMessage(cmp.Or(query, "{}")))
	return string(answer.Value), errors.Join(err, session.Close())
}

// expect compares an answer with want, or an error with what follows "final: " or "retry: " in want.
func expect(t *testing.T, c config, query, want string) {
	t.Helper()
	got, err := ask(t.Context(), "", c, query)
	kind, text, _ := strings.Cut(want, ": ")
	_, retry := plugins.RetryAfter(err)
	if err == nil && got != want || err != nil && (kind != "final" && kind != "retry" || retry != (kind == "retry") ||
		!strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "CANARY") || got != "") {
		t.Errorf("query %s: got %s, error %v (retry %t); want %s", query, got, err, retry, want)
	}
}

func TestReplies(t *testing.T) {
	for _, c := range []struct{ media, body, query, want string }{
		{"application/vnd.api+json", `{"n":12345678901234567890123}`, ``, `{"n":12345678901234567890123}`},
		{"application/x-yaml; charset=utf-8", "a: 9007199254740993", ``, `{"a":9007199254740993}`},
		{"text/csv", "name\nams\n", ``, `[{"name":"ams"}]`},
		{"text/plain", "- a", `{"path":"a.yml"}`, `["a"]`},
		{"text/plain", "[1]", ``, `[1]`},
		{"text/html", "[1]", `{"format":"json"}`, `[1]`},
		{"text/plain", "v1", `{"format":"text"}`, `"v1"`},
		{"text/plain", "v1", ``, `final: add format`},
		{"text/plain", "<!DOCTYPE html><p>", `{"format":"yaml"}`, `final: HTML page`},
		{"application/json", " \n", ``, `final: is empty`},
		{"application/yaml", "# nothing", ``, `final: is empty`},
		{"application/json", `[{"a":1},`, ``, `final: not valid JSON`},
		{"application/json", `{"a":{"b":[1]}}`, `{"items":"a.b"}`, `[1]`},
		{"application/json", `{"a":[1]}`, `{"items":"b"}`, `final: the fields are a`},
		{"application/json", `{"a":null}`, `{"items":"a"}`, `final: not a list`},
		{"application/json", `{"a":[1]}`, `{"items":"a","count":"n"}`, `final: which count names`},
		{"application/json", `{"a":[1],"n":2}`, `{"items":"a","count":"n"}`, `final: counts 2 records but gave 1`},
		{"application/json", `[{"a":1}]`, `{"id":"b"}`, `final: which id names`},
		{"application/json", `{"a":[1],"next":"/2"}`, ``, `final: add next = "next"`},
		{"application/json", `{"a":[1],"next":"/2"}`, `{"items":"a","next":"nxet"}`, `final: add next = "next"`},
		{"application/json", `{"a":[1],"next":2}`, `{"items":"a","next":"next"}`, `final: holds no link`},
		{"application/json", `{"a":[1],"nextPageToken":"x"}`, `{"items":"a"}`, `final: cursor`},
		{"application/json", `{"next":"v2"}`, ``, `{"next":"v2"}`},
		{"application/json", `{"results":[1],"next":"/again"}`, ``, `final: form a loop`},
	} {
		expect(t, config{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.media)
			fmt.Fprint(w, c.body)
		})}, c.query, c.want)
	}
}

func TestAddresses(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "[%q]", r.RequestURI) })
	for query, want := range map[string]string{
		`{}`:                     `["/api/?k=1"]`,
		`{"path":"/a b/c%2Fd/"}`: `["/api/a%20b/c%2Fd/?k=1"]`,
		`{"path":"x?q=a b,c"}`:   `["/api/x?k=1&q=a%20b,c"]`,
		`{"params":{"a":"x&b=#","n":[9007199254740993,true]}}`: `["/api/?k=1&a=x%26b%3D%23&n=9007199254740993&n=true"]`,
		`{"params":{"a":null}}`:                                `final: params.a must be`,
		`{"params":{"a":[]}}`:                                  `final: empty list`,
		`{"path":"a/../../b"}`:                                 `final: climb out`,
		`{"path":"%2e%2e/b"}`:                                  `final: climb out`,
		`{"path":"a#b"}`:                                       `final: holds a #`,
		`{"path":"` + url + `/"}`:                              `final: names a host`,
	} {
		expect(t, config{URL: url + "/api/?k=1"}, query, want)
	}
}

func TestAFailedLookupIsNotAnEmptyFleet(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		`["a","b","c"]`:    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `["a","b","c"]`) },
		`retry: 503`:       func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "[]", http.StatusServiceUnavailable) },
		`final: HTML page`: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") },
		`final: 204`:       func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) },
		`retry: cut short`: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "[]")
		},
		`retry: EOF`: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		// The host decides whether an empty list is allowed.
		`[]`: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"count":0,"next":null,"results":[]}`) },
	} {
		expect(t, config{URL: serve(t, handler)}, "", want)
	}
}

func TestPagingRepeatsSomeRecordsAndDropsOthers(t *testing.T) {
	c := config{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !r.URL.Query().Has("offset"):
			fmt.Fprintf(w, `{"count":4,"next":"?offset=2&%s","results":[{"id":1},{"id":2}]}`, r.URL.RawQuery)
		case r.FormValue("ordering") == "id":
			fmt.Fprint(w, `{"count":4,"next":null,"results":[{"id":3},{"id":4}]}`)
		case r.FormValue("ordering") == "shrinks":
			fmt.Fprint(w, `{"count":3,"next":null,"results":[{"id":4}]}`)
		default:
			fmt.Fprint(w, `{"count":4,"next":null,"results":[{"id":2},{"id":4}]}`)
		}
	})}
	expect(t, c, "", "final: id 2 came twice, so others may be missing; have the server order the records by id")
	expect(t, c, `{"params":{"ordering":"id"}}`, `[{"id":1},{"id":2},{"id":3},{"id":4}]`)
	expect(t, c, `{"params":{"ordering":"shrinks"}}`, "retry: from 4 to 3")
}

func TestLinksAreFollowedPastAnEmptyPage(t *testing.T) {
	c := config{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Total-Count", "2")
		switch r.URL.RawQuery {
		case "":
			w.Header().Set("Link", `</no>; title="a, <b>; rel=next"; rel=prev, <?f=a,b>; REL="last next"`)
			fmt.Fprint(w, `{"value":[1]}`)
		case "f=a,b":
			fmt.Fprint(w, `{"value":[],"@odata.nextLink":"?p=3"}`)
		default:
			fmt.Fprint(w, `{"value":[2]}`)
		}
	})}
	expect(t, c, `{"items":"value","next":"@odata.nextLink"}`, `[1,2]`)
	expect(t, c, "", "final: name the field that holds them")
}

func TestRetryAfter(t *testing.T) {
	for _, header := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		_, err := ask(t.Context(), "", config{Token: "CANARY", URL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})}, `{"path":"CANARY"}`)
		if after, retry := plugins.RetryAfter(err); !retry || after.Round(time.Hour) != time.Hour {
			t.Errorf("%s: got %v, %t from %v", header, after, retry, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := ask(ctx, "", config{URL: url}, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLargeReplies(t *testing.T) {
	large := `["` + strings.Repeat("x", 50<<20) + `"]`
	c := config{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		for {
			if _, err := io.WriteString(w, large); err != nil || r.URL.Path != "/endless" {
				return
			}
		}
	})}
	if got, err := ask(t.Context(), "", c, ""); err != nil || got != large {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	expect(t, c, `{"path":"endless"}`, "final: limit of 128 MiB")
}
