// Package e2e_test tells users' stories through the real binary.
package e2e_test

import (
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
