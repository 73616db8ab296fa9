"""Usage: webhooks.py SECRET < requests.json

Prints the `type` of each request that `standardwebhooks` verifies with the secret, or else `refused`.
"""

import json
import sys

from standardwebhooks import Webhook, WebhookVerificationError


def main() -> None:
    webhook = Webhook(sys.argv[1])
    for request in json.load(sys.stdin.buffer):
        try:
            print(webhook.verify(request["body"].encode(), request["headers"])["type"])
        except WebhookVerificationError:
            print("refused")


if __name__ == "__main__":
    main()
