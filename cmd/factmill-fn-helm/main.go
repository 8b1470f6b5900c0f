// Command factmill-fn-helm is the plugin that renders Helm charts for factmill.
package main

import "github.com/factmill/factmill/internal/helm"

func main() { helm.Main() }
