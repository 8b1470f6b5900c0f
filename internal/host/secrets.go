package host

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/factmill/factmill/inventory/value"
)

const hidden = "(sensitive)"

// secrets keeps values out of what plugins say. One set serves all blocks, since they share programs and logs.
type secrets struct {
	mu    sync.RWMutex
	forms map[string]bool
}

// add learns a secret, and the ways in which a program is likely to print it.
func (s *secrets) add(secret string) {
	if strings.TrimSpace(secret) == "" {
		return
	}
	quoted := strconv.Quote(secret)
	encoded, _ := json.Marshal(secret)
	forms := []string{secret, strings.TrimSpace(secret), quoted[1 : len(quoted)-1], string(encoded[1 : len(encoded)-1]),
		url.QueryEscape(secret), url.PathEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))}
	// Logs come line by line. A line as short as a JSON key file's "{" gives nothing away.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) > 3 {
			forms = append(forms, line)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.forms == nil {
		s.forms = map[string]bool{}
	}
	for _, form := range forms {
		s.forms[form] = true
	}
}

func (s *secrets) addValue(v value.Value) {
	if v.IsCollection() {
		for _, item := range v.Items() {
			s.addValue(item)
		}
		return
	}
	s.add(v.Text())
	// The token of an Authorization header is often quoted without its scheme.
	for _, scheme := range []string{"Bearer ", "Basic ", "Token "} {
		if token, ok := strings.CutPrefix(v.Text(), scheme); ok {
			s.add(token)
		}
	}
}

// scrub hides every secret in text. It marks them all first, so that two that overlap leave nothing of each other.
func (s *secrets) scrub(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var marked []bool
	for form := range s.forms {
		for from := 0; ; from++ {
			found := strings.Index(text[from:], form)
			if found < 0 {
				break
			}
			if marked == nil {
				marked = make([]bool, len(text))
			}
			from += found
			for i := range len(form) {
				marked[from+i] = true
			}
		}
	}
	if marked == nil {
		return text
	}
	var scrubbed strings.Builder
	for i, secret := range marked {
		if !secret {
			scrubbed.WriteByte(text[i])
		} else if i == 0 || !marked[i-1] {
			scrubbed.WriteString(hidden)
		}
	}
	return scrubbed.String()
}
