package cli_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// serve is "serve DIR": it serves the files of DIR on loopback at $API, and lists each request in requests.log.
// A file that holds only "status N" gives that status.
func serve(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: serve DIR")
	}
	dir, logFile := os.DirFS(ts.MkAbs(args[0])), ts.MkAbs("requests.log")
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		earlier, _ := os.ReadFile(logFile) // a script removes it to start counting again
		line := strings.TrimSpace(r.URL.RequestURI()+" "+r.Header.Get("Authorization")) + "\n"
		body, err := fs.ReadFile(dir, strings.TrimPrefix(r.URL.Path, "/"))
		if err := errors.Join(err, os.WriteFile(logFile, append(earlier, line...), 0o666)); err != nil {
			http.NotFound(w, r)
			return
		}
		if status, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(string(body), "status "))); err == nil {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(status)
			return
		}
		_, _ = w.Write(body) // the client reports a reply that was cut short
	}))
	ts.Defer(server.Close)
	ts.Setenv("API", server.URL)
}

// digest is "digest DIR...": it prints each file's name and hash, and fails if one holds a canary.
func digest(ts *testscript.TestScript, negated bool, dirs []string) {
	if negated || len(dirs) == 0 {
		ts.Fatalf("usage: digest DIR...")
	}
	for _, dir := range dirs {
		ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text := ts.ReadFile(filepath.Join(dir, name))
			if strings.Contains(text, "CANARY") {
				return fmt.Errorf("%s/%s holds a secret", dir, name)
			}
			_, err = fmt.Fprintf(ts.Stdout(), "%s/%s %x\n", dir, name, sha256.Sum256([]byte(text)))
			return err
		}))
	}
}

// ledger is an exec source that keeps its own state: a claim's number is its key's line in ledger.txt.
// After recording the key in $LEDGER_HANG it never replies.
func ledger() {
	var call struct{ Operation, Key string }
	if err := json.NewDecoder(os.Stdin).Decode(&call); err != nil {
		log.Fatal(err)
	}
	state, _ := os.ReadFile("ledger.txt") // it starts out missing
	keys := strings.Fields(string(state))
	line, reply := slices.Index(keys, call.Key), "{}"
	switch {
	case call.Operation == "claim":
		if line < 0 {
			line, keys = len(keys), append(keys, call.Key)
		}
		reply = fmt.Sprintf(`{"value": {"number": %d}}`, 9007199254740993+int64(line))
	case line >= 0:
		keys[line] = "released"
	}
	if err := os.WriteFile("ledger.txt", []byte(strings.Join(keys, "\n")+"\n"), 0o666); err != nil {
		log.Fatal(err)
	}
	if call.Key == os.Getenv("LEDGER_HANG") {
		time.Sleep(time.Minute)
	}
	fmt.Println(reply)
}
