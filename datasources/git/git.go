// Package git is the source that reads files from a git repository.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/factmill/factmill/internal/gitauth"
	"github.com/factmill/factmill/internal/gitrepo"
	"github.com/factmill/factmill/plugins"
)

type config struct {
	URL      string `json:"url" required:"true" doc:"the repository: an https, http, ssh, git or file URL, user@host:path, or a local path"`
	Ref      string `json:"ref" doc:"the branch, tag or full commit for queries that name none; the default is HEAD"`
	Username string `json:"username" doc:"the user for HTTP or SSH"`
	Password string `json:"password" secret:"true" doc:"the user's password"`
	Token    string `json:"token" secret:"true" doc:"an access token, sent over HTTP as the password"`

	repository *gitrepo.Repository
}

type query struct {
	Path   string `json:"path" required:"true" doc:"the file, from the top of the repository"`
	Ref    string `json:"ref" doc:"the branch, tag or full commit; the default is the source's"`
	Format string `json:"format" choices:"json,yaml,csv,text" doc:"how to decode the file; the default goes by its extension"`
}

// Source returns the git source.
func Source() plugins.Source {
	return plugins.NewSource("git", "Reads a file at a branch, tag or commit of a git repository",
		plugins.Opens(open), plugins.Reads(read))
}

func open(ctx context.Context, c *config, setup plugins.Setup) (err error) {
	c.repository, err = gitrepo.Open(ctx, c.URL, setup.Dir, gitauth.Given{User: c.Username, Password: c.Password, Token: c.Token})
	return err
}

func (c *config) Close() error { return c.repository.Close() }

func read(ctx context.Context, c *config, q query) (plugins.Answer, error) {
	file := strings.TrimPrefix(path.Clean(q.Path), "/")
	if file == "" || file == "." || file == ".." || strings.HasPrefix(file, "../") {
		return plugins.Answer{}, errors.New("path must name a file within the repository, from its top")
	}
	ref := cmp.Or(q.Ref, c.Ref, "HEAD")
	at, err := c.repository.At(ctx, ref)
	if err != nil {
		return plugins.Answer{}, err
	}
	data, err := at.File(file)
	if err != nil {
		return plugins.Answer{}, fmt.Errorf("%s at %s: %w", c.repository, ref, err)
	}
	decoded, err := plugins.Decode(cmp.Or(q.Format, formatOf(file)), ref+":"+file, data)
	return plugins.Answer{Value: decoded}, err
}

func formatOf(file string) string {
	switch extension := strings.ToLower(path.Ext(file)); extension {
	case ".json", ".yaml", ".csv":
		return extension[1:]
	case ".yml":
		return "yaml"
	}
	return "text"
}
