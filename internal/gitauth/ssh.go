package gitauth

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"github.com/skeema/knownhosts"
	sshagent "github.com/xanzy/ssh-agent"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

const dialTimeout = 30 * time.Second

// silenceLibraryConfig keeps go-git from applying ~/.ssh/config a second time, to the name that it has given already.
var silenceLibraryConfig sync.Once

// sshLogin is go-git's AuthMethod for SSH.
type sshLogin struct {
	config         *sshConfig
	user, password string
	// address is the name under which known_hosts has the server's key.
	address string

	mu     sync.Mutex
	agents []io.Closer
}

func (a *Access) overSSH(login Login) error {
	silenceLibraryConfig.Do(func() { gitssh.DefaultSSHConfig = nil })
	home, err := os.UserHomeDir()
	if err != nil {
		home = os.DevNull // nothing is found below it
	}
	config := readSSHConfig(home, strings.Trim(a.Endpoint.Host, "[]"))
	for _, keyword := range []string{"ProxyJump", "ProxyCommand"} {
		if proxy := config.get(strings.ToLower(keyword)); proxy != "" && proxy != "none" {
			return fmt.Errorf("~/.ssh/config gives %s a %s, which factmill does not follow; use an https URL, or a SOCKS proxy in ALL_PROXY", config.alias, keyword)
		}
	}
	port, _ := strconv.Atoi(config.get("port")) // without one it is the default
	a.Endpoint.Host, a.Endpoint.Port = config.hostName(), cmp.Or(a.Endpoint.Port, port, gitssh.DefaultPort)
	a.ssh = &sshLogin{config: config, user: cmp.Or(login.User, config.get("user"), localUser()), password: login.Password,
		address: net.JoinHostPort(a.Endpoint.Host, strconv.Itoa(a.Endpoint.Port))}
	if alias := config.get("hostkeyalias"); alias != "" {
		a.ssh.address = net.JoinHostPort(alias, strconv.Itoa(gitssh.DefaultPort))
	}
	a.Transport, a.Auth = gitssh.DefaultClient, a.ssh
	return nil
}

func localUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "git"
}

func (*sshLogin) Name() string { return "ssh" }

func (l *sshLogin) String() string { return "ssh as " + l.user }

// ClientConfig is called for each connection.
func (l *sshLogin) ClientConfig() (*ssh.ClientConfig, error) {
	known, err := knownhosts.NewDB(l.knownHostsFiles()...)
	if err != nil {
		return nil, err
	}
	method := ssh.PublicKeysCallback(l.signers)
	if l.password != "" {
		method = ssh.Password(l.password)
	}
	return &ssh.ClientConfig{User: l.user, Auth: []ssh.AuthMethod{method}, Timeout: dialTimeout,
		HostKeyAlgorithms: known.HostKeyAlgorithms(l.address),
		HostKeyCallback: func(_ string, remote net.Addr, key ssh.PublicKey) error {
			return l.judge(known.HostKeyCallback()(l.address, remote, key))
		}}, nil
}

func (l *sshLogin) knownHostsFiles() []string {
	files := filepath.SplitList(os.Getenv("SSH_KNOWN_HOSTS"))
	if len(files) == 0 {
		files = slices.Concat(l.config.files("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2"),
			l.config.files("globalknownhostsfile", "/etc/ssh/ssh_known_hosts"))
	}
	return slices.DeleteFunc(files, func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})
}

// judge words the verdict on a host's key. No setting lets a changed key through.
func (l *sshLogin) judge(verdict error) error {
	switch host := knownhosts.Normalize(l.address); {
	case knownhosts.IsHostKeyChanged(verdict):
		return fmt.Errorf("the key of %s is not the one in known_hosts; find out why before you replace it", host)
	case !knownhosts.IsHostUnknown(verdict):
		return verdict
	case slices.Contains([]string{"no", "off", "accept-new"}, strings.ToLower(l.config.get("stricthostkeychecking"))):
		return nil
	default:
		return fmt.Errorf("the host's key is unknown; connect to %s once with ssh, or add it to ~/.ssh/known_hosts", host)
	}
}

// signers offers the agent's keys and then those in files, as ssh does. A file with a passphrase needs the agent.
func (l *sshLogin) signers() ([]ssh.Signer, error) {
	var fromFiles []ssh.Signer
	var named [][]byte
	advice := "start an SSH agent, or name a key with IdentityFile in ~/.ssh/config"
	for _, file := range l.config.files("identityfile", "~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519") {
		data, _ := os.ReadFile(file) // a missing file holds no key
		signer, err := ssh.ParsePrivateKey(data)
		if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
			advice = file + " has a passphrase; add it to the agent with ssh-add"
		} else if err == nil {
			fromFiles = append(fromFiles, signer)
		}
		named = append(named, publicHalf(file, data))
	}
	signers := l.agentSigners()
	if strings.EqualFold(l.config.get("identitiesonly"), "yes") {
		signers = slices.DeleteFunc(signers, func(s ssh.Signer) bool {
			return !slices.ContainsFunc(named, func(key []byte) bool { return bytes.Equal(key, s.PublicKey().Marshal()) })
		})
	}
	if signers = append(signers, fromFiles...); len(signers) == 0 {
		return nil, errors.New("there is no SSH key to offer: " + advice)
	}
	return signers, nil
}

// publicHalf returns the public key that goes with an identity file, which may itself be one, or nil.
func publicHalf(file string, data []byte) []byte {
	_, err := ssh.ParseRawPrivateKey(data)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return locked.PublicKey.Marshal()
	}
	beside, _ := os.ReadFile(file + ".pub") // a missing file holds no key
	for _, text := range [][]byte{data, beside} {
		if key, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
			return key.Marshal()
		}
	}
	return nil
}

// agentSigners gives none if there is no agent, so that key files still get their turn.
func (l *sshLogin) agentSigners() []ssh.Signer {
	var keys agent.Agent
	var conn net.Conn
	var err error
	switch socket := l.config.get("identityagent"); socket {
	case "none":
		return nil
	case "", "SSH_AUTH_SOCK":
		keys, conn, err = sshagent.New()
	default:
		if conn, err = net.Dial("unix", os.ExpandEnv(l.config.expand(socket))); err == nil {
			keys = agent.NewClient(conn)
		}
	}
	if err != nil {
		return nil
	}
	if conn != nil {
		l.mu.Lock()
		l.agents = append(l.agents, conn)
		l.mu.Unlock()
	}
	signers, _ := keys.Signers()
	return signers
}

func (l *sshLogin) close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.agents {
		err = errors.Join(err, conn.Close())
	}
	l.agents = nil
	return err
}
