package redisstore_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/redisstore"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// authority is a private CA, and the files of a certificate that it gave 127.0.0.1.
type authority struct{ ca, cert, key string }

func newAuthority(t *testing.T) authority {
	dir := t.TempDir()
	save := func(name, kind string, der []byte, err error) string {
		must(t, err)
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	newKey := func() *ecdsa.PrivateKey {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		must(t, err)
		return key
	}
	caKey, key, until := newKey(), newKey(), time.Now().Add(time.Hour)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: "CA"}, NotAfter: until, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "redis"}, NotAfter: until, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}

	var a authority
	der, err := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	a.ca = save("ca.pem", "CERTIFICATE", der, err)
	der, err = x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	a.cert = save("cert.pem", "CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(key)
	a.key = save("key.pem", "PRIVATE KEY", der, err)
	return a
}

// start starts a server that also speaks TLS, at addr.
func (a authority) start(t *testing.T, args ...string) (r *storetest.Redis, addr string) {
	addr = storetest.FreeAddr(t)
	_, port, _ := net.SplitHostPort(addr)
	return storetest.StartRedis(t, append([]string{
		"--tls-port", port, "--tls-cert-file", a.cert, "--tls-key-file", a.key, "--tls-ca-cert-file", a.ca,
		"--tls-auth-clients", "no", "--tls-replication", "yes",
	}, args...)...), addr
}

func TestTLSWithAPrivateAuthority(t *testing.T) {
	t.Parallel()
	ours := newAuthority(t)
	primary, addr := ours.start(t)
	for _, url := range []string{"rediss://" + addr, "rediss://" + addr + "?ca_file=" + newAuthority(t).ca} {
		_, err := redisstore.Open(t.Context(), url, quiet)
		wantError(t, err, store.ErrUnavailable, "name its authority")
	}
	storetest.Commit(t, open(t, "rediss://"+addr+"?ca_file="+ours.ca), storetest.Put("a", "sealed"))
	storetest.Commit(t, open(t, "rediss://"+addr+"?skip_verify=true"), storetest.Put("b", ""))

	sentinel, sentinelAddr := ours.start(t, "--sentinel")
	host, port, _ := net.SplitHostPort(addr)
	sentinel.Do("SENTINEL", "MONITOR", "main", host, port, 1)
	for _, url := range []string{primary.URL, "rediss://" + sentinelAddr + "?master_name=main&min_replicas=0&ca_file=" + ours.ca} {
		if got := storetest.Get(t, open(t, url), "a"); string(got.Value) != "sealed" {
			t.Errorf("%s: got %+v", url, got)
		}
	}
}
