// Package compat is the record of what programs may rely on, and the tests that
// hold the code to it. docs/compatibility.md explains both. It has nothing to import.
package compat
