package adapters

import "strings"

// chatKey names a chat among those of all platforms: "platform/account/id".
type chatKey string

func (k chatKey) platform() string {
	name, _, _ := strings.Cut(string(k), "/")
	return name
}

func (k chatKey) id() string { return string(k[strings.LastIndexByte(string(k), '/')+1:]) }

// message names one message of the chat.
func (k chatKey) message(id MessageID) string { return string(k) + "/" + string(id) }

// String names the chat for people.
func (k chatKey) String() string {
	return title(k.platform()) + " chat " + k.id()
}

func title(platform string) string { return strings.ToUpper(platform[:1]) + platform[1:] }
