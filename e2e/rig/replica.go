package rig

import "maps"

// Replica prepares another gateway on g's Redis and platforms, with a home and an
// address of its own. Webhooks still go to g.
func (g *Gateway) Replica() *Gateway {
	g.TB.Helper()
	addr := FreeAddr(g.TB)
	return &Gateway{
		Shell: NewShell(g.TB).With("COORD_LISTEN", addr), URL: "http://" + addr,
		Settings: maps.Clone(g.Settings), Chats: g.Chats, Redis: g.Redis,
	}
}

// Lead starts the gateway, and returns once it has the lease.
func (g *Gateway) Lead() {
	g.TB.Helper()
	g.Serve()
	g.Process.Says(`"msg":"leading"`)
}

// Follow starts the gateway, and returns once it has found another leading.
func (g *Gateway) Follow() {
	g.TB.Helper()
	g.Serve()
	g.Process.Says(`"msg":"following"`)
}
