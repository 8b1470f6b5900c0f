package http

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/factmill/factmill/plugins"
)

// maxBytes bounds all the pages of one query together, after decompression.
const maxBytes = 128 << 20

type reply struct {
	address *url.URL // after redirects
	header  http.Header
	value   json.RawMessage
	size    int
}

func (c *config) get(ctx context.Context, address *url.URL, format string, room int) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return reply{}, withoutURL(err)
	}
	request.Header.Set("User-Agent", "factmill")
	request.Header.Set("Accept", acceptFor(format))
	response, err := c.client.Do(request)
	if err != nil {
		return reply{}, networkError(ctx, withoutURL(err))
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNonAuthoritativeInfo {
		return reply{}, c.statusError(response)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(room)+1))
	if err != nil {
		return reply{}, networkError(ctx, fmt.Errorf("the reply was cut short: %w", err))
	}
	if len(body) > room {
		return reply{}, fmt.Errorf("the answer is over the limit of %d MiB; ask for fewer records or fields", maxBytes>>20)
	}
	final := response.Request.URL
	value, err := decodeBody(body, format, mediaType(response.Header), cmp.Or(formatByExtension(final), formatByExtension(address)))
	return reply{address: final, header: response.Header, value: value, size: len(body)}, err
}

func acceptFor(format string) string {
	switch format {
	case "yaml":
		return "application/yaml, */*;q=0.5"
	case "csv":
		return "text/csv, */*;q=0.5"
	case "text":
		return "text/plain, */*;q=0.5"
	}
	return "application/json, */*;q=0.5"
}

func decodeBody(body []byte, format, media, byExtension string) (json.RawMessage, error) {
	start := bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if len(start) == 0 {
		return nil, errors.New("the reply is empty; check the path")
	}
	// Some servers call everything text/html, so a format overrules the label, though not the look of the body.
	labelled := strings.Contains(media, "html") && (format == "" || start[0] == '<')
	if labelled || strings.HasPrefix(http.DetectContentType(start), "text/html") {
		return nil, errors.New("the reply is an HTML page, not data; it may be a login or error page, so check the path and the credentials")
	}
	format = cmp.Or(format, formatByMedia(media), byExtension)
	if format == "" && (start[0] == '{' || start[0] == '[') {
		format = "json"
	}
	if format == "" {
		return nil, fmt.Errorf(`cannot tell the format of a reply of type %q; add format = "json", "yaml", "csv" or "text" to the query`, media)
	}
	value, err := plugins.Decode(format, "reply", body)
	if err != nil {
		return nil, fmt.Errorf("the reply is not valid %s: %w", strings.ToUpper(format), err)
	}
	if isNull(value) {
		return nil, errors.New("the reply is empty: it holds only null; check the path")
	}
	return value, nil
}

func mediaType(header http.Header) string {
	media, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(media))
}

func formatByMedia(media string) string {
	return formatNamed(media[strings.LastIndexAny(media, "/+-")+1:])
}

func formatByExtension(u *url.URL) string {
	return formatNamed(strings.ToLower(strings.TrimPrefix(path.Ext(u.Path), ".")))
}

func formatNamed(name string) string {
	switch name {
	case "json", "yaml", "csv":
		return name
	case "yml":
		return "yaml"
	}
	return ""
}

// withoutURL drops the wrapper that quotes the address with its query.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func networkError(ctx context.Context, err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, _ := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errRedirectLoop), errors.Is(err, errLeavesTLS):
		return err
	case untrusted:
		return fmt.Errorf("%w; check the url's host, and for a private authority set ca_file or ca", err)
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%w; check the url's scheme and port", err)
	// crypto/tls exports no type for alerts and failed negotiations.
	case operation != nil && operation.Op == "remote error", strings.HasPrefix(err.Error(), "tls: "):
		return fmt.Errorf("%w; if the server wants a client certificate, check client_cert and client_key", err)
	}
	return plugins.Retry(err, 0)
}

func (c *config) statusError(response *http.Response) error {
	status := response.StatusCode
	message := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))) + c.excerpt(response)
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch final := response.Request.URL; {
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return plugins.Retry(errors.New(message), retryAfter(response.Header.Get("Retry-After"), time.Now()))
	case denied && !sameOrigin(c.base, final):
		message += fmt.Sprintf("; no credentials were sent to %s://%s, as it is not the host, port and scheme of the source's url", final.Scheme, final.Host)
	case status == http.StatusUnauthorized:
		message += "; check the source's token, username and password, or headers"
	case status == http.StatusForbidden:
		message += "; check that the credentials are valid and may read this path"
	case status == http.StatusNotFound:
		message += "; check the source's url and the query's path"
	case status == http.StatusNoContent:
		message += "; an empty reply is no answer"
	}
	return errors.New(message)
}

// excerpt quotes the start of an error's body, where APIs say what was wrong.
func (c *config) excerpt(response *http.Response) string {
	const longest = 200
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status is the error, whatever becomes of the body
	words := strings.FieldsFunc(c.secrets.hide(string(body)), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	text := []rune(strings.Join(words, " "))
	if len(text) == 0 || text[0] == '<' {
		return ""
	}
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return " (" + string(text) + ")"
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(date.Sub(now), 0)
	}
	return 0
}
