package cli

import "github.com/spf13/cobra"

func (a *app) keepCommand() *cobra.Command { return &cobra.Command{Use: "keep", Hidden: true} }
