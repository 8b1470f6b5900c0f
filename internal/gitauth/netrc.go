package gitauth

import (
	"os"
	"path/filepath"
	"strings"
)

// fromNetrc returns the first entry for a host, and for user unless that is empty. It passes over the default entry,
// which would hand one password to every address in a project.
func fromNetrc(host, user string) Login {
	words := netrcWords(readNetrc())
	var login Login
	var inEntry bool
	for i := 0; i+1 < len(words); i += 2 {
		switch words[i] {
		case "default":
			inEntry, i = false, i-1
		case "machine":
			inEntry, login = strings.EqualFold(words[i+1], host), Login{}
		case "login":
			login.User = words[i+1]
		case "password":
			login.Password = words[i+1]
		}
		if inEntry && login.User != "" && login.Password != "" && (user == "" || user == login.User) {
			return login
		}
	}
	return Login{}
}

func readNetrc() string {
	files := []string{os.Getenv("NETRC")}
	if home, err := os.UserHomeDir(); err == nil && files[0] == "" {
		files = []string{filepath.Join(home, ".netrc"), filepath.Join(home, "_netrc")}
	}
	for _, file := range files {
		if data, err := os.ReadFile(file); err == nil {
			return strings.TrimPrefix(string(data), "\ufeff")
		}
	}
	return ""
}

// netrcWords leaves out comments, and macros, which end at an empty line.
func netrcWords(text string) (words []string) {
	inMacro := false
	for line := range strings.Lines(text) {
		switch fields := splitWords(line); {
		case len(fields) == 0:
			inMacro = inMacro && strings.TrimSpace(line) != ""
		case fields[0] == "macdef":
			inMacro = true
		case !inMacro:
			words = append(words, fields...)
		}
	}
	return words
}

// splitWords cuts a line at spaces outside double quotes, and ends at a word that starts with #.
func splitWords(line string) (words []string) {
	for line = strings.TrimSpace(line); line != "" && line[0] != '#'; line = strings.TrimSpace(line) {
		var word string
		if line[0] == '"' {
			word, line, _ = strings.Cut(line[1:], `"`)
		} else if end := strings.IndexAny(line, " \t"); end >= 0 {
			word, line = line[:end], line[end:]
		} else {
			word, line = line, ""
		}
		words = append(words, word)
	}
	return words
}
