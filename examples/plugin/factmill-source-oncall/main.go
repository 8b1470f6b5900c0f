// Command factmill-source-oncall tells who to alert for a team.
package main

import (
	"context"
	"fmt"

	"github.com/factmill/factmill/plugins"
)

type config struct {
	Domain string            `json:"domain" required:"true" doc:"the mail domain"`
	Rota   map[string]string `json:"rota" required:"true" doc:"who is on call, by team"`
}

type query struct {
	Team string `json:"team" required:"true" doc:"the team to look up"`
}

func read(_ context.Context, c *config, q query) (map[string]string, error) {
	switch person, known := c.Rota[q.Team]; {
	case !known:
		return nil, fmt.Errorf("the rota has no team %q", q.Team)
	case person == "":
		return nil, plugins.Pending("nobody is on call for %s yet", q.Team)
	default:
		return map[string]string{"email": person + "@" + c.Domain}, nil
	}
}

func main() {
	plugins.Serve(plugins.NewSource("oncall", "tells who to alert for a team", plugins.Reads(read)))
}
