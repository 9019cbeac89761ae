"""A whole provider: the Messages API at an address, with a key and a header, of its own."""

from bidbench.gateway.providers.anthropic import Anthropic


class Cloud(Anthropic):
    name = "toy-cloud"
    address_variables = ("TOY_CLOUD_URL",)
    credential_variables = ("TOY_CLOUD_TOKEN",)

    def default_url(self, subject):
        return "https://toy-cloud.invalid"

    def plain_name(self, model):
        return model.removeprefix("toy/")

    async def signature(self, endpoint, url, body):
        return {"x-toy-length": str(len(body))}
