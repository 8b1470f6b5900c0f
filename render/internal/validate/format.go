package validate

import (
	"encoding/base64"
	"net"
	"net/mail"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/factmill/factmill/internal/memo"
)

// lacksFormat returns what text must be to have the schema's format, or "" if it has. Like the server, it passes over
// a format it does not know. Where the server's own test is loose, so is this one.
func lacksFormat(text string, s *schema) string {
	if s.format == "" {
		return ""
	}
	var ok bool
	var wanted string
	switch format := strings.ReplaceAll(s.format, "-", ""); format {
	case quantity:
		ok, wanted = s.catalog == nil || isQuantity(text), "a quantity, such as 500m or 2Gi"
	case "byte":
		ok, wanted = succeeded(base64.StdEncoding.DecodeString(text)) && (text != "" || s.catalog != nil), "base64"
	case "datetime":
		ok, wanted = isTime(text, s.catalog != nil), "a time, such as 2006-01-02T15:04:05Z"
	case "date":
		ok, wanted = succeeded(time.Parse(time.DateOnly, text)), "a date, such as 2006-01-02"
	case "duration":
		ok, wanted = succeeded(time.ParseDuration(text)) || matches(`(?i)\d\s*[nuµmshdw]`, text), "a duration, such as 90s"
	case "uri":
		ok, wanted = succeeded(url.ParseRequestURI(text)), "a URI"
	case "email":
		ok, wanted = succeeded(mail.ParseAddress(text)), "an email address"
	case "hostname":
		ok, wanted = len(text) <= 255 && matches(`^([0-9\pS\pL][-0-9\pS\pL]*\.?)+$`, text) && !strings.HasSuffix(text, "."), "a host name"
	case "ipv4":
		ok, wanted = net.ParseIP(withoutLeadingZeros(text)) != nil && strings.Contains(text, "."), "an IPv4 address"
	case "ipv6":
		ok, wanted = net.ParseIP(text) != nil && strings.Contains(text, ":"), "an IPv6 address"
	case "cidr":
		_, _, err := net.ParseCIDR(withoutLeadingZeros(text))
		ok, wanted = err == nil, "a CIDR, such as 10.0.0.0/8"
	case "mac":
		ok, wanted = succeeded(net.ParseMAC(text)), "a MAC address"
	default:
		var pattern string
		pattern, wanted = patternOf(format)
		ok = pattern == "" || matches(pattern, text)
	}
	if ok {
		return ""
	}
	return wanted
}

func patternOf(format string) (pattern, wanted string) {
	const label = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	uuid := func(version, variant string) string {
		return `(?i)^[\da-f]{8}-?[\da-f]{4}-?` + version + `[\da-f]{3}-?` + variant + `[\da-f]{3}-?[\da-f]{12}$`
	}
	switch format {
	case "uuid":
		return uuid(`[\da-f]`, `[\da-f]`), "a UUID"
	case "uuid3":
		return uuid("3", `[\da-f]`), "a UUID of version 3"
	case "uuid4", "uuid5":
		return uuid(format[4:], "[89ab]"), "a UUID of version " + format[4:]
	case "bsonobjectid":
		return `(?i)^[\da-f]{24}$`, "24 hexadecimal digits"
	case "hexcolor":
		return `(?i)^#?([\da-f]{3}){1,2}$`, "a colour, such as #ffcc00"
	case "rgbcolor":
		return `^rgb\((\s*\d{1,3}\s*,){2}\s*\d{1,3}\s*\)$`, "a colour, such as rgb(255,204,0)"
	case "isbn", "isbn10", "isbn13":
		return `^[\s-]*(\d[\s-]*){9}([\dX][\s-]*|(\d[\s-]*){4})$`, "an ISBN"
	case "ssn":
		return `^\d{3}[- ]?\d\d[- ]?\d{4}$`, "a social security number"
	case "creditcard":
		return `^\D*(\d\D*){13,19}$`, "a card number"
	case "k8sshortname":
		return `^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`, "a name of at most 63 lower-case letters, digits and '-'"
	case "k8slongname":
		return `^` + label + `(\.` + label + `)*$`, "a name of lower-case letters, digits, '-' and '.'"
	}
	return "", ""
}

// patterns holds those of this file that have been needed.
var patterns memo.Map[string, *regexp.Regexp]

func matches(pattern, text string) bool {
	compiled, _ := patterns.Get(pattern, func() (*regexp.Regexp, error) { return regexp.MustCompile(pattern), nil })
	return compiled.MatchString(text)
}

func succeeded[T any](_ T, err error) bool { return err == nil }

func isQuantity(text string) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return false
	}
	if text[0] == '+' || text[0] == '-' {
		text = text[1:]
	}
	const digits = "0123456789"
	suffix := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, digits), "."), digits)
	switch suffix {
	case "", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei":
		return true
	}
	return (suffix[0] == 'e' || suffix[0] == 'E') && succeeded(strconv.ParseInt(suffix[1:], 10, 64))
}

func isTime(text string, exact bool) bool {
	if exact {
		return succeeded(time.Parse(time.RFC3339, text))
	}
	date, clock, _ := strings.Cut(strings.ToLower(text), "t")
	return succeeded(time.Parse(time.DateOnly, date)) && matches(`^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)(t.*)?$`, clock)
}

// withoutLeadingZeros turns 010.0.0.1 into 10.0.0.1. The server takes both.
func withoutLeadingZeros(address string) string {
	var out []byte
	for i := range len(address) {
		startsNumber := len(out) == 0 || strings.IndexByte(".:/", out[len(out)-1]) >= 0
		if address[i] != '0' || !startsNumber || i+1 == len(address) || address[i+1] < '0' || address[i+1] > '9' {
			out = append(out, address[i])
		}
	}
	return string(out)
}
