// Package protocol is the gRPC protocol between factmill and its plugins. plugin.proto defines it, and says how it may
// change. Plugins written in Go use package plugins instead.
package protocol

//go:generate protoc -I ../.. --go_out=../.. --go_opt=paths=source_relative --go-grpc_out=../.. --go-grpc_opt=paths=source_relative plugins/protocol/plugin.proto

const (
	// Version is the protocol's version.
	Version = 1
	// CookieKey is the environment variable that tells a plugin that factmill started it.
	CookieKey = "FACTMILL_PLUGIN"
	// CookieValue is the value of CookieKey.
	CookieValue = "facts-in-packages-out"
	// MaxMessageBytes bounds a message, either way.
	MaxMessageBytes = 512 << 20
)

// The kinds of plugin.
const (
	KindSource   = "source"
	KindFunction = "function"
)
