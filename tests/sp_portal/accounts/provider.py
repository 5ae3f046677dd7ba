"""An OpenID Connect provider on loopback: discovery, and the authorization code flow with PKCE."""

import json
import secrets
import threading
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT = {"client_id": "portal", "secret": "s3"}
PAGE = '<!doctype html><title>Provider</title><form method="post"><button>Allow</button></form>'


class Provider(ThreadingHTTPServer):
    """It signs in whoever `claims` describes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.claims = {"sub": "s-1", "email": "ada@example.org", "email_verified": True, "name": "Ada Ng"}
        self.audience = CLIENT["client_id"]
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.grants, self.access_token = {}, secrets.token_hex()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, path = self.server, urlsplit(self.path).path
        if path == "/.well-known/openid-configuration":
            endpoints = {
                f"{name}_endpoint": f"{provider.url}/{name}" for name in ("authorization", "token", "userinfo")
            }
            self.reply(200, {"issuer": provider.url, "jwks_uri": f"{provider.url}/keys", **endpoints})
        elif path == "/keys":
            self.reply(200, {"keys": [jwt.algorithms.ECAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)]})
        elif path == "/authorization":
            self.reply(200, PAGE)
        elif path == "/userinfo" and self.headers["Authorization"] == f"Bearer {provider.access_token}":
            self.reply(200, provider.claims)
        else:
            self.reply(404, {})

    def do_POST(self):
        url = urlsplit(self.path)
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        self.authorize(dict(parse_qsl(url.query))) if url.path == "/authorization" else self.issue(form)

    def authorize(self, asked):
        self.server.grants[code := secrets.token_hex()] = asked
        self.reply(303, "", Location=f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}")

    def issue(self, form):
        provider, now = self.server, int(time.time())
        asked = provider.grants.pop(form["code"], {})
        challenge = urlsafe_b64encode(sha256(form.get("code_verifier", "").encode()).digest()).decode().rstrip("=")
        given = form["client_id"], form["client_secret"], form["redirect_uri"], challenge
        if given != (*CLIENT.values(), asked.get("redirect_uri"), asked.get("code_challenge")):
            return self.reply(400, {"error": "invalid_grant"})
        claims = provider.claims | {"iss": provider.url, "aud": provider.audience, "iat": now, "exp": now + 60}
        id_token = jwt.encode(claims, provider.key, "ES256")
        return self.reply(200, {"token_type": "Bearer", "access_token": provider.access_token, "id_token": id_token})

    def reply(self, status, body, **headers):
        self.send_response(status)
        headers["Content-Type"] = "text/html" if isinstance(body, str) else "application/json"
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *args):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        yield provider
        provider.shutdown()
