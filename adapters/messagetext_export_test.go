package adapters

import (
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/relay"
)

// MirrorPosts returns the posts that show m in a mirror.
func MirrorPosts(m relay.Message) []rt.Doc { return rt.Split(appendMessage(nil, nil, m, true)) }
