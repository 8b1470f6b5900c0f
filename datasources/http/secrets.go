package http

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/factmill/factmill/plugins"
)

// Hiding shorter text, such as an API version of 2, would garble messages and give the text away.
const shortestSecret = 4

// secrets is the text that a server might echo and a message must not show, longest first.
type secrets []string

func secretsOf(c *config, headers http.Header) secrets {
	found := secrets{c.Password}
	for name, values := range headers {
		if name == "Accept" || name == "Content-Type" || name == "Host" {
			continue
		}
		for _, value := range values {
			_, afterScheme, _ := strings.Cut(value, " ")
			found = append(found, value, afterScheme)
		}
	}
	for _, values := range c.base.Query() {
		found = append(found, values...)
	}
	for _, secret := range found {
		found = append(found, url.QueryEscape(secret))
	}
	found = slices.DeleteFunc(found, func(secret string) bool { return len(secret) < shortestSecret })
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(found)
}

func (s secrets) hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "(sensitive)")
	}
	return text
}

func (s secrets) hideIn(err error) error {
	if err == nil || s.hide(err.Error()) == err.Error() {
		return err
	}
	hidden := errors.New(s.hide(err.Error()))
	if after, retry := plugins.RetryAfter(err); retry {
		return plugins.Retry(hidden, after)
	}
	return hidden
}
