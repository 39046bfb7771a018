// A TLS 1.3 peer that takes X25519 alone, and exchanges one line of HTTP.
//
//	go_peer client CERTIFICATE PORT    prints the answer
//	go_peer server CERTIFICATE KEY     prints its port, and answers one request
package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	config := &tls.Config{MinVersion: tls.VersionTLS13, CurvePreferences: []tls.CurveID{tls.X25519}}
	if os.Args[1] == "client" {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(must(os.ReadFile(os.Args[2])))
		connection := must(tls.Dial("tcp", "127.0.0.1:"+os.Args[3], config))
		must(io.WriteString(connection, "GET / HTTP/1.0\r\n\r\n"))
		must(io.Copy(os.Stdout, connection))
		return
	}
	config.Certificates = []tls.Certificate{must(tls.LoadX509KeyPair(os.Args[2], os.Args[3]))}
	listener := must(tls.Listen("tcp", "127.0.0.1:0", config))
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	connection := must(listener.Accept())
	for lines := bufio.NewScanner(connection); lines.Scan() && lines.Text() != ""; {
	}
	must(io.WriteString(connection, "HTTP/1.0 200 OK\r\nContent-Length: 3\r\n\r\ngo\n"))
	connection.Close()
}
