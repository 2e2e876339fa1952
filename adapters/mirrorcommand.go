package adapters

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// mirroredBySettings lists the namespaces that COORD_MIRROR sends to this chat.
func (in *inbound) mirroredBySettings() []string {
	if in.SharedChat == "" || in.current(in.tx, in.chat(in.SharedChat)) != in.here {
		return nil
	}
	return in.hub.Mirror
}

// namespaceHere is the one namespace that this chat mirrors, or "".
func (in *inbound) namespaceHere() string {
	list, _ := mirrorsIn.Get(in.tx, in.here)
	list = append(list, in.mirroredBySettings()...)
	slices.Sort(list)
	if list = slices.Compact(list); len(list) != 1 || list[0] == relay.AnyNamespace {
		return ""
	}
	return list[0]
}

// setMirror handles "mirror NAMESPACE" and "mirror off".
func (in *inbound) setMirror(namespace string) {
	err := in.caller.RequireAdmin("change what is mirrored")
	if err == nil && namespace != relay.AnyNamespace {
		namespace, err = names.Namespace(namespace)
	}
	if err == nil {
		in.caller.Audit(in.tx, audit.Entry{Kind: "mirror.changed", Detail: map[string]string{"chat": in.here.String(), "namespace": namespace}})
	}
	switch fixed := in.mirroredBySettings(); {
	case err != nil:
		in.refuse(err, binding{})
	case namespace != "off":
		addMirror(in.tx, in.here, namespace)
		next := "Reply to one to write to its agents."
		if namespace != relay.AnyNamespace && len(relay.Agents(in.tx, relay.AgentFilter{Namespace: namespace}, relay.Page{Limit: 1}).Items) == 0 {
			next = "It has no live agent yet: `" + in.Platform.Command("agents") + "` shows the namespaces in use."
		}
		in.say(notice("From now on, the threads of `%s` are mirrored here. %s", namespace, next), binding{})
	case len(fixed) > 0:
		in.removeMirrors()
		in.say(notice("`%s` is still mirrored here, by the setting COORD_MIRROR. Nothing else is.", strings.Join(fixed, ", ")), binding{})
	default:
		in.removeMirrors()
		in.say(notice("Nothing is mirrored here any more."), binding{})
	}
}

func addMirror(tx *store.Tx, chat chatKey, namespace string) {
	if here, _ := mirrorsIn.Get(tx, chat); !slices.Contains(here, namespace) {
		chats, _ := mirrorsOf.Get(tx, namespace)
		mirrorsOf.Put(tx, namespace, append(chats, chat))
		mirrorsIn.Put(tx, chat, append(here, namespace))
	}
}

func (in *inbound) removeMirrors() {
	namespaces, _ := mirrorsIn.Get(in.tx, in.here)
	for _, namespace := range namespaces {
		chats, _ := mirrorsOf.Get(in.tx, namespace)
		mirrorsOf.Put(in.tx, namespace, slices.DeleteFunc(chats, func(c chatKey) bool { return in.current(in.tx, c) == in.here }))
	}
	mirrorsIn.Delete(in.tx, in.here)
}

func moveMirrors(tx *store.Tx, from, to chatKey) {
	if namespaces := mirrorsIn.All(tx, []string{string(from), string(to)}); len(namespaces) > 0 {
		mirrorsIn.Put(tx, to, slices.Concat(namespaces...))
		mirrorsIn.Delete(tx, from)
	}
}
