package gitauth

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

const maxIncludeDepth = 16

// sshConfig is what ~/.ssh/config says of one host. The library that go-git uses refuses a whole file for one Match
// line, and does not look for it under $HOME.
type sshConfig struct {
	home, alias string
	// settings holds the arguments of each line that applies, in order, by keyword in lower case.
	settings map[string][][]string
}

func readSSHConfig(home, alias string) *sshConfig {
	c := &sshConfig{home: home, alias: alias, settings: map[string][][]string{}}
	c.read(filepath.Join(home, ".ssh", "config"), 0)
	return c
}

func (c *sshConfig) read(file string, depth int) {
	data, err := os.ReadFile(file)
	if err != nil || depth > maxIncludeDepth {
		return
	}
	applies := true
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimSpace(line)
		end := strings.IndexAny(line, " \t=")
		if end < 0 || line[0] == '#' {
			continue
		}
		switch keyword, args := strings.ToLower(line[:end]), splitWords(strings.TrimLeft(line[end:], " \t=")); {
		case len(args) == 0:
		case keyword == "host":
			applies = c.matches(args)
		case keyword == "match":
			applies = c.meets(args)
		case !applies:
		case keyword == "include":
			c.include(args, depth)
		default:
			c.settings[keyword] = append(c.settings[keyword], args)
		}
	}
}

func (c *sshConfig) include(patterns []string, depth int) {
	for _, pattern := range patterns {
		if pattern = c.expand(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(c.home, ".ssh", pattern)
		}
		files, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		for _, file := range files {
			c.read(file, depth+1)
		}
	}
}

func (c *sshConfig) matches(patterns []string) bool { return matchesHost(patterns, c.alias) }

func matchesHost(patterns []string, host string) (matched bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(host)); ok && negated {
			return false
		} else if ok {
			matched = true
		}
	}
	return matched
}

// meets knows the Match conditions that need only the host's name. Any other is taken as false.
func (c *sshConfig) meets(condition []string) bool {
	switch kind := strings.ToLower(condition[0]); {
	case len(condition) == 2 && kind == "host":
		return matchesHost(strings.Split(condition[1], ","), c.hostName())
	case len(condition) == 2 && kind == "originalhost":
		return c.matches(strings.Split(condition[1], ","))
	default:
		return len(condition) == 1 && kind == "all"
	}
}

// get returns a setting's value, or "". The first line wins.
func (c *sshConfig) get(keyword string) string {
	if lines := c.settings[keyword]; len(lines) > 0 {
		return lines[0][0]
	}
	return ""
}

func (c *sshConfig) hostName() string {
	if name := c.get("hostname"); name != "" {
		return strings.ReplaceAll(name, "%h", c.alias)
	}
	return c.alias
}

// files returns the paths on all the lines of a setting, or else the defaults.
func (c *sshConfig) files(keyword string, defaults ...string) (files []string) {
	lines := c.settings[keyword]
	if lines == nil {
		lines = [][]string{defaults}
	}
	for _, line := range lines {
		for _, file := range line {
			files = append(files, c.expand(file))
		}
	}
	return files
}

func (c *sshConfig) expand(file string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		file = "%d/" + rest
	}
	return strings.NewReplacer("%%", "%", "%d", c.home, "%h", c.hostName(), "%n", c.alias).Replace(file)
}
