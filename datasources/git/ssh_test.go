//go:build unix

package git

import (
	"crypto/ed25519"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"
)

func listen(t *testing.T, network, address string, handle func(net.Conn)) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	listener, err := net.Listen(network, address)
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				handle(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func runGit(stream io.ReadWriter, arguments ...string) {
	command := exec.Command("git", arguments...)
	command.Stdout = stream
	if input, err := command.StdinPipe(); err == nil {
		go func() {
			_, _ = io.Copy(input, stream)
			_ = input.Close()
		}()
		_ = command.Run()
	}
}

func TestOverTheGitProtocol(t *testing.T) {
	f := newFixture(t)
	address := listen(t, "tcp", "127.0.0.1:0", func(conn net.Conn) {
		runGit(conn, "daemon", "--inetd", "--log-destination=none", "--export-all", "--base-path="+f.root)
	})
	f.exercise(t, args{"url": "git://" + address + "/repo"})
}

func TestOverSSHWithAnAgent(t *testing.T) {
	f := newFixture(t)
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	signer, err := ssh.NewSignerFromKey(key)
	check(t, err)
	server := &ssh.ServerConfig{PublicKeyCallback: func(meta ssh.ConnMetadata, _ ssh.PublicKey) (*ssh.Permissions, error) {
		if meta.User() != "git" {
			return nil, errors.New("unknown user")
		}
		return &ssh.Permissions{}, nil
	}}
	server.AddHostKey(signer)
	address := listen(t, "tcp", "127.0.0.1:0", func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, server)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for offered := range channels {
			if channel, commands, err := offered.Accept(); err == nil {
				_ = (<-commands).Reply(true, nil)
				runGit(channel, "upload-pack", filepath.Join(f.root, "repo"))
				_ = channel.Close()
			}
		}
	})

	keys, hosts := agent.NewKeyring(), filepath.Join(f.root, "known_hosts")
	check(t, keys.Add(agent.AddedKey{PrivateKey: key}))
	t.Chdir(f.root) // a socket's path must be short
	t.Setenv("SSH_AUTH_SOCK", listen(t, "unix", "agent", func(conn net.Conn) { _ = agent.ServeAgent(keys, conn) }))
	t.Setenv("SSH_KNOWN_HOSTS", hosts)
	url, n := "ssh://git@"+address+"/repo", args{"path": "n.json"}

	check(t, os.WriteFile(hosts, nil, 0o600))
	wantError(t, openSession(t, "", args{"url": url}), n, "key is unknown", false)
	check(t, os.WriteFile(hosts, []byte(knownhosts.Line([]string{address}, signer.PublicKey())), 0o600))
	wantError(t, openSession(t, "", args{"url": url, "username": "other"}), n, "unable to authenticate", false)
	f.exercise(t, args{"url": url})
}
