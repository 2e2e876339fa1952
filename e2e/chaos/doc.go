// Package chaos puts three gateways on a replicated Redis under load, breaks
// things meanwhile, and has package history judge what happened. Its tests need
// the build tag chaos; docs/chaos.md gives the method.
package chaos
