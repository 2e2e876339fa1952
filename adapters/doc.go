// Package adapters is what chat means, once for every platform: cards, typed
// replies, commands and mirroring. The packages below it each implement
// [Platform] for one service's wire format.
//
// It is not for use outside this module.
package adapters
