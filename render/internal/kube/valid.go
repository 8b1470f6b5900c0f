package kube

import (
	"strings"

	"github.com/factmill/factmill/internal/diag"
)

const (
	maxLabel       = 63
	maxName        = 253
	maxCronJobName = 52 // the controller adds 11 characters to name a Job
)

// CheckNamespace reports a name that no namespace can have.
func CheckNamespace(name string) error {
	if len(name) <= maxLabel && isDNSLabel(name) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is not a valid namespace name", name).
		Hintf("use 1 to 63 lower-case letters, digits and '-', with a letter or digit at each end")
}

// CheckName reports a name that a ConfigMap or Secret, like most kinds, cannot have.
func CheckName(name string) error {
	if isSubdomain(name) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is not a valid resource name", name).
		Hintf("use 1 to 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end")
}

// CheckKey reports a key that no label or annotation can have.
func CheckKey(key string) error {
	prefix, name, prefixed := strings.Cut(key, "/")
	if prefixed && isSubdomain(prefix) && isLabelText(name) || !prefixed && isLabelText(key) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is not a valid key for a label or annotation", key).
		Hintf(`use 1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, after an optional prefix like "example.com/"`)
}

// CheckLabelValue reports a value that no label can have.
func CheckLabelValue(key, text string) error {
	if text == "" || isLabelText(text) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is not a valid value for the label %q", text, key).
		Hintf("use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end; an annotation can hold any text")
}

// CheckDataKey reports a key that no ConfigMap or Secret can have.
func CheckDataKey(key string) error {
	if key != "" && len(key) <= maxName && consistsOf(key, "-_.") && key != "." && !strings.HasPrefix(key, "..") {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is not a valid key for a ConfigMap or Secret", key).
		Hintf(`use 1 to 253 letters, digits, '-', '_' and '.'; a file gets another key with "key=path"`)
}

func isLabelText(text string) bool {
	return len(text) <= maxLabel && hasPlainEnds(text) && consistsOf(text, "-_.")
}

func isDNSLabel(text string) bool {
	return hasPlainEnds(text) && consistsOf(text, "-") && strings.ToLower(text) == text
}

func isSubdomain(text string) bool {
	for part := range strings.SplitSeq(text, ".") {
		if !isDNSLabel(part) {
			return false
		}
	}
	return len(text) <= maxName
}

func hasPlainEnds(text string) bool {
	return text != "" && isAlphanumeric(text[0]) && isAlphanumeric(text[len(text)-1])
}

// consistsOf reports whether text has only ASCII letters, digits and the given punctuation.
func consistsOf(text, punctuation string) bool {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && strings.IndexByte(punctuation, text[i]) < 0 {
			return false
		}
	}
	return true
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
