package github

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/crypto/ssh"
	"golang.org/x/oauth2"

	"pinbot/internal/base/hint"
)

// App is a GitHub App that is installed on our repository.
type App struct {
	ID, PrivateKey string
	Repo           func() (string, error) // OWNER/NAME
}

// appSigner is the [oauth2.TokenSource] by which an App proves who it is.
type appSigner struct {
	id  string
	key *rsa.PrivateKey
}

func (a appSigner) Token() (*oauth2.Token, error) {
	encode := base64.RawURLEncoding.EncodeToString
	now := time.Now().Unix() // GitHub allows ten minutes, and its clock may differ
	claims := fmt.Appendf(nil, `{"iat":%d,"exp":%d,"iss":%q}`, now-60, now+480, a.id)
	unsigned := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(unsigned))
	signature, err := rsa.SignPKCS1v15(rand.Reader, a.key, crypto.SHA256, digest[:])
	return &oauth2.Token{AccessToken: unsigned + "." + encode(signature)}, err
}

// installation is the [oauth2.TokenSource] of the tokens that an App acts with. Each lasts an hour.
type installation struct {
	asApp *Client
	find  func() (installed, error)
}

type installed struct {
	ID   int64  `json:"id"`
	Slug string `json:"app_slug"`
}

func newAppCredential(settings Settings, api string) (credential, error) {
	app := settings.App
	if app.ID == "" {
		return credential{}, errors.New("a GitHub App needs both GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY")
	}
	parsed, _ := ssh.ParseRawPrivateKey([]byte(app.PrivateKey))
	key, ok := parsed.(*rsa.PrivateKey)
	if !ok {
		return credential{}, errors.New("GITHUB_APP_PRIVATE_KEY is not an RSA key in PEM")
	}
	const variable = "GITHUB_APP_PRIVATE_KEY"
	i := &installation{asApp: newClient(settings, credential{source: appSigner{app.ID, key}, variable: variable}, api)}
	i.find = sync.OnceValues(func() (installed, error) { return findInstallation(i.asApp, app) })
	// A token that git is given must last for as long as that command may.
	tokens := oauth2.ReuseTokenSourceWithExpiry(nil, i, 10*time.Minute)
	return credential{source: tokens, variable: variable, app: i}, nil
}

func findInstallation(asApp *Client, app App) (installed, error) {
	var found installed
	repo, err := app.Repo()
	if err != nil {
		return found, err
	}
	_, err = asApp.do(context.Background(), http.MethodGet, "repos/"+repo+"/installation", nil, &found)
	if Status(err) == http.StatusNotFound {
		return found, hint.Add(fmt.Errorf("the App %s is not installed on %s", app.ID, repo), "install it there")
	}
	return found, err
}

func (i *installation) Token() (*oauth2.Token, error) {
	found, err := i.find()
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	var reply struct {
		Token   string    `json:"token"`
		Expires time.Time `json:"expires_at"`
	}
	path := fmt.Sprintf("app/installations/%d/access_tokens", found.ID)
	_, err = i.asApp.do(context.Background(), http.MethodPost, path, nil, &reply)
	return &oauth2.Token{AccessToken: reply.Token, Expiry: reply.Expires}, err
}
