package exec

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxOutput   = 128 << 20
	keptStderr  = 64 << 10 // far more than is shown, so that a secret across the cut is still whole when it is hidden
	shownStderr = 2000
	// Hiding shorter text, such as the 1 of DEBUG=1, would garble messages.
	shortestSecret = 4
	// pipeGrace is how long output is read after the program ends, if a child of it still holds the pipes.
	pipeGrace = 2 * time.Second
)

type program struct {
	name, path, dir string
	args, env       []string
	secrets         []string // longest first
}

func newProgram(words command, env map[string]string, dir string) (*program, error) {
	if len(words) == 0 || words[0] == "" {
		return nil, errors.New(`command is empty; name a program, as in command = ["python3", "source.py"]`)
	}
	p := &program{name: words[0], path: words[0], args: words[1:], dir: dir}
	if !filepath.IsAbs(p.path) && strings.Contains(filepath.ToSlash(p.path), "/") {
		p.path = filepath.Join(dir, p.path)
	}
	var err error
	if p.path, err = exec.LookPath(p.path); err != nil {
		hint := "a name without a slash is looked for on PATH, and a relative path starts in " + dir
		if errors.Is(err, fs.ErrPermission) {
			hint = "make it executable, or put its interpreter first in command"
		} else if strings.Contains(p.name, " ") {
			hint = `no shell splits command, so write it as a list, as in ["python3", "source.py"]`
		}
		return nil, fmt.Errorf("cannot run the command: %w; %s", err, hint)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name == "" || strings.Contains(name, "=") || strings.Contains(name+env[name], "\x00") {
			return nil, errors.New("env has a name that is empty or holds =, or text with a NUL")
		}
		p.env = append(p.env, name+"="+env[name])
		if secret := strings.TrimSpace(env[name]); len(secret) >= shortestSecret {
			p.secrets = append(p.secrets, secret)
		}
	}
	slices.SortStableFunc(p.secrets, func(a, b string) int { return len(b) - len(a) })
	return p, nil
}

// ask runs the program once, and hands the one JSON object that it prints to accept.
// Every failure, accept's too, quotes the end of stderr.
func (p *program) ask(ctx context.Context, stdin []byte, accept func(object []byte) error, args ...string) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &boundedBuffer{overflow: stop}, &tailBuffer{}
	cmd := exec.CommandContext(running, p.path, slices.Concat(p.args, args)...)
	cmd.Dir, cmd.WaitDelay = p.dir, pipeGrace
	cmd.Env = append(cmd.Environ(), p.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), stdout, stderr
	err := runInGroup(cmd)
	object := bytes.TrimSpace(bytes.TrimPrefix(stdout.data, []byte("\ufeff")))
	switch {
	case ctx.Err() != nil:
		err = fmt.Errorf("was stopped: %w", ctx.Err())
	case running.Err() != nil:
		err = fmt.Errorf("printed more than the limit of %d MiB", maxOutput>>20)
	case cmd.Process == nil:
		err = fmt.Errorf("did not start: %w; if it is a script, check its #! line", err)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		err = fmt.Errorf("failed: %w%s", err, p.errorIn(object))
	case len(object) == 0:
		err = errors.New("printed nothing, where one JSON object was expected")
	case object[0] != '{' || !json.Valid(object):
		// Stdout is not quoted: it may be most of a sensitive answer.
		err = errors.New("printed something other than one JSON object; logs belong on stderr")
	default:
		err = accept(object)
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %w%s", strings.Join(append([]string{p.name}, args...), " "), err, p.quote(stderr.data))
}

// errorIn keeps the reason of a program that both prints an error and exits with a status.
func (p *program) errorIn(stdout []byte) string {
	var printed struct{ Error string }
	if json.Unmarshal(stdout, &printed) != nil || printed.Error == "" {
		return ""
	}
	return ": " + p.printable(printed.Error)
}

func (p *program) quote(stderr []byte) string {
	text := []rune(strings.TrimSpace(p.printable(string(stderr))))
	if len(text) == 0 {
		return ""
	}
	return "; its stderr ends:\n" + string(text[max(0, len(text)-shownStderr):])
}

// printable takes the values of env, and control characters, out of the program's words.
func (p *program) printable(text string) string {
	for _, secret := range p.secrets {
		text = strings.ReplaceAll(text, secret, "(sensitive)")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

type boundedBuffer struct {
	data     []byte
	overflow func()
}

func (b *boundedBuffer) Write(more []byte) (int, error) {
	if len(b.data)+len(more) > maxOutput {
		b.overflow()
		return 0, bytes.ErrTooLarge
	}
	b.data = append(b.data, more...)
	return len(more), nil
}

type tailBuffer struct{ data []byte }

func (t *tailBuffer) Write(more []byte) (int, error) {
	t.data = append(t.data, more...)
	t.data = t.data[max(0, len(t.data)-keptStderr):]
	return len(more), nil
}
