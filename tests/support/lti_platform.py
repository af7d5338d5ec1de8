"""A learning platform on loopback. It signs launches, and checks the tool's signature on grades.

Its `product` decides whose grade service it imitates: Moodle's, Canvas's, or an old or a new ILIAS's.
"""

import json
import secrets
import time
from collections import Counter
from contextlib import contextmanager
from threading import Thread

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, request
from werkzeug.serving import make_server

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
SCORE, LINE_ITEM = (f"https://purl.imsglobal.org/spec/lti-ags/scope/{name}" for name in ("score", "lineitem"))
CANVAS = "https://canvas.instructure.com/lti/submission"
KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


class Platform:
    def __init__(self):
        self.address, self.tool_keys = "", None  # a function that fetches the tool's key set
        self.tokens, self.columns, self.scores = set(), [], []
        self.product, self.outages = "moodle", []  # the answers to give before taking a score again
        self.opened = set()  # (column, user), as ILIAS records it at a launch
        self.attempts = Counter()  # Canvas's hand-ins. Each is dated now, which is after the deadline.

    @property
    def settings(self):
        urls = "".join(f'{name}_url = "{self.address}/{name}"\n' for name in ("auth", "token", "keys"))
        return f'[lti]\nissuer = "{self.address}"\nclient_id = "tool"\ndeployment_id = 7\n{urls}'

    def id_token(self, nonce, claims, key=KEY):
        now = int(time.time())
        usual = {
            "iss": self.address,
            "aud": "tool",
            "iat": now,
            "exp": now + 60,
            "nonce": nonce,
            f"{CLAIM}deployment_id": "7",
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}resource_link": {"id": "1"},
            f"{CLAIM}roles": [],
        }
        usual[f"{CLAIM}tool_platform"] = {"guid": "1", "product_family_code": self.product.split()[-1]}
        if column := claims.get(GRADES, {}).get("lineitem"):
            self.opened.add((column.split("/")[-2], claims["sub"]))
        return jwt.encode(usual | claims, key, "RS256", {"kid": "platform"})

    def service(self, *scope, course="1", column="own"):
        items = f"{self.address}/{course}/items"
        endpoints = {"lineitems": f"{items}?type_id=1", "lineitem": f"{items}/{column}/lineitem?type_id=1"}
        context = {"id": course, "title": f"Course {course}"}
        return {GRADES: {"scope": list(scope), **endpoints}, f"{CLAIM}context": context}

    def keys(self):
        key = json.loads(jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key()))
        return {"keys": [key | {"kid": "platform", "alg": "RS256"}]}

    def token(self):
        assertion = request.form["client_assertion"]
        try:
            key = jwt.PyJWKSet.from_dict(self.tool_keys())[jwt.get_unverified_header(assertion)["kid"]]
            jwt.decode(assertion, key, ["RS256"], audience=f"{self.address}/token", issuer="tool")
        except (KeyError, jwt.PyJWTError):
            abort(401)
        self.tokens.add(token := secrets.token_hex())
        return {"access_token": token, "expires_in": 0}

    def items(self, course):
        if self.product == "old ilias":
            return "", "400 No handler found for gradeservice"
        self._authorise()
        if request.method == "GET":
            return self.columns
        id = f"{self.address}/{course}/items/{len(self.columns)}/lineitem"
        self.columns.append(request.get_json(force=True) | {"id": id})
        return self.columns[-1]

    def score(self, course, column):
        self._authorise()
        score = request.get_json(force=True)
        if refusal := self.outages.pop(0) if self.outages else self._refusal(column, score):
            return refusal
        user, given = score["userId"], score["scoreGiven"]
        if self.product == "canvas":
            self.attempts[user] += score.get(CANVAS, {}).get("new_submission", True)
            given *= 0.5 if self.attempts[user] else 1  # its late policy
        self.scores.append((f"{course}/{column}", user, given, score["scoreMaximum"]))
        return ""

    def _refusal(self, column, score):
        user = score["userId"]
        if "ilias" in self.product:
            if column.isdigit() and "resourceLinkId" not in self.columns[int(column)]:
                return "", "404 Resource link not found"
            is_known = ("own" if column.isdigit() else column, user) in self.opened
            return None if is_known else ("", "404 User not available")
        if user != "unenrolled" and score["gradingProgress"] == "FullyGraded":
            return None
        if self.product == "canvas":
            return {"errors": {"type": "unprocessable_entity", "message": "User not found in course"}}, 422
        return {"status": 400, "reason": f"Incorrect score received{json.dumps(score)}"}, 400

    def _authorise(self):
        if request.authorization.token not in self.tokens:
            abort(401)


@contextmanager
def running_platform():
    app, platform = Flask(__name__), Platform()
    app.get("/keys")(platform.keys)
    app.post("/token")(platform.token)
    app.route("/<course>/items", methods=["GET", "POST"])(platform.items)
    app.post("/<course>/items/<column>/lineitem/scores")(platform.score)
    with make_server("127.0.0.1", 0, app) as server:
        platform.address = f"http://127.0.0.1:{server.port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield platform
        server.shutdown()
