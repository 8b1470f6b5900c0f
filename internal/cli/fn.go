package cli

import "github.com/spf13/cobra"

func (a *app) fnCommand() *cobra.Command { return &cobra.Command{Use: "fn", Hidden: true} }
