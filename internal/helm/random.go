package helm

import (
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

const (
	randomWorlds = 6
	// maxIntWorlds is the largest range of randInt in which every number is tried.
	maxIntWorlds = 128

	digits    = "0123456789"
	hexDigits = digits + "abcdef"
	// Neighbours are of different sorts, so that one place in a text has each sort in some world.
	letters      = "aNbOcPdQeRfSgThUiVjWkXlYmZnAoBpCqDrEsFtGuHvIwJxKyLzM"
	alphanumeric = "aN0bO1cP2dQ3eR4fS5gT6hU7iV8jW9"

	// madeUp marks the keys and certificates that stand in for generated ones.
	madeUp = "MADE UP"
)

// certificate has the fields of sprig's.
type certificate struct{ Cert, Key string }

// text returns characters each of which is different in every world.
func (w *world) text(alphabet string, length int) string {
	dice, text := w.dice(), make([]byte, max(length, 0))
	for i := range text {
		text[i] = alphabet[(dice.IntN(len(alphabet))+w.number)%len(alphabet)]
	}
	return string(text)
}

// between returns the two ends of a range in the first two worlds, and then what lies between.
func (w *world) between(low, high int) int {
	size := high - low
	switch {
	case w.number == 0:
		return low
	case w.number == 1:
		return high - 1
	case size <= maxIntWorlds:
		return low + (w.number-1)%size
	}
	return low + (w.dice().IntN(size)+w.number)%size
}

func (w *world) pem(label string) string {
	return fmt.Sprintf("-----BEGIN %[1]s %[2]s-----\n%[3]s\n-----END %[1]s %[2]s-----\n", madeUp, label, w.text(alphanumeric, 64))
}

// randomFunctions returns stand-ins for sprig's functions that use chance. None does the costly work of the original.
func (e *executor) randomFunctions() template.FuncMap {
	ask := func(function string) *world { return e.consult(function, randomWorlds) }
	hash := func(function string) string { return "$2a$10$" + ask(function).text(alphanumeric, 53) }
	all := template.FuncMap{
		"randBytes": func(count int) string {
			return base64.StdEncoding.EncodeToString([]byte(ask("randBytes").text(alphanumeric, count)))
		},
		"randInt": func(low, high int) (int, error) {
			if high-low <= 0 {
				return 0, errors.New("the upper bound must be above the lower")
			}
			if high-low > maxIntWorlds {
				return ask("randInt").between(low, high), nil
			}
			return e.consult("randInt", high-low).between(low, high), nil
		},
		"uuidv4": func() string {
			t := ask("uuidv4").text(hexDigits, 30)
			return t[:8] + "-" + t[8:12] + "-4" + t[12:15] + "-a" + t[15:18] + "-" + t[18:]
		},
		"shuffle": func(text string) string {
			runes := []rune(text)
			turn := e.consult("shuffle", min(len(runes), maxIntWorlds)).number % max(len(runes), 1)
			return string(slices.Concat(runes[turn:], runes[:turn]))
		},
		"bcrypt": func(string) string { return hash("bcrypt") },
		"htpasswd": func(user, _ string) string {
			if strings.Contains(user, ":") {
				return "invalid username: " + user
			}
			return user + ":" + hash("htpasswd")
		},
		"genPrivateKey": func(string) string { return ask("genPrivateKey").pem("PRIVATE KEY") },
	}
	for name, alphabet := range map[string]string{"randAlphaNum": alphanumeric, "randAlpha": letters, "randAscii": alphanumeric, "randNumeric": digits} {
		worlds := randomWorlds
		if alphabet == digits {
			worlds = len(digits)
		}
		all[name] = func(length int) string { return e.consult(name, worlds).text(alphabet, length) }
	}
	addCryptography(all, ask)
	return all
}

func addCryptography(all template.FuncMap, ask func(function string) *world) {
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		all[name] = func(...any) certificate {
			w := ask(name)
			return certificate{Cert: w.pem("CERTIFICATE"), Key: w.pem("PRIVATE KEY")}
		}
		all[name+"WithKey"] = func(_ string, rest ...any) (certificate, error) {
			if len(rest) > 0 {
				if key, ok := rest[len(rest)-1].(string); ok {
					return certificate{Cert: ask(name + "WithKey").pem("CERTIFICATE"), Key: key}, nil
				}
			}
			return certificate{}, errors.New("the last argument must be a key")
		}
	}
	original := sprig.TxtFuncMap()
	all["buildCustomCert"] = func(cert, key string) (any, error) {
		certText, _ := base64.StdEncoding.DecodeString(cert)
		keyText, _ := base64.StdEncoding.DecodeString(key)
		if strings.Contains(string(certText)+string(keyText), madeUp) {
			return certificate{Cert: string(certText), Key: string(keyText)}, nil
		}
		return callCertificateBuilder(original["buildCustomCert"], cert, key)
	}
	// The real one, since decryptAES must undo it. Its output differs at every call.
	encrypt := original["encryptAES"].(func(string, string) (string, error))
	all["encryptAES"] = func(password, text string) (string, error) {
		ask("encryptAES")
		return encrypt(password, text)
	}
}

// callCertificateBuilder uses reflection because sprig does not export the type of the result.
func callCertificateBuilder(build any, cert, key string) (any, error) {
	results := reflect.ValueOf(build).Call([]reflect.Value{reflect.ValueOf(cert), reflect.ValueOf(key)})
	err, _ := results[1].Interface().(error)
	return results[0].Interface(), err
}
