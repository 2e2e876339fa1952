package gateway

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualHasEverySettingWithItsDefault(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	defaults := map[string]string{}
	for field := range reflect.TypeFor[Settings]().Fields() {
		name, value, _ := strings.Cut(field.Tag.Get("env"), ", default=")
		defaults[name] = value
	}
	missing := settingTypes()
	for _, row := range regexp.MustCompile("(?m)^\\| `(COORD_\\w+)` \\|([^|]*)\\|").FindAllStringSubmatch(string(page), -1) {
		name, stated := row[1], strings.Trim(row[2], " `")
		if missing[name] == nil {
			t.Errorf("%s is listed twice, or is not a setting", name)
		} else if stated != defaults[name] {
			t.Errorf("%s defaults to %q, and the page says %q", name, defaults[name], stated)
		}
		delete(missing, name)
	}
	for name := range missing {
		t.Errorf("the page lacks %s", name)
	}
}
