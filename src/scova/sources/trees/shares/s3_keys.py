"""Which keys, region and endpoint do the standard AWS variables and files give?

botocore's own search for keys ends at the machine's metadata address, so it is used only if the owner asks for that.
"""

from botocore import credentials
from botocore.exceptions import BotoCoreError
from botocore.session import Session


def standard_keys(session: Session, *, with_instance_role: bool = False) -> credentials.Credentials | None:
    """Raises BotoCoreError."""
    if with_instance_role:
        return session.get_credentials()
    profile = session.get_config_variable("profile") or "default"
    providers = [
        credentials.EnvProvider(),
        credentials.SharedCredentialProvider(session.get_config_variable("credentials_file"), profile),
        credentials.ProcessProvider(profile, lambda: session.full_config),
        credentials.ConfigProvider(session.get_config_variable("config_file"), profile),
    ]
    return credentials.CredentialResolver(providers).load_credentials()


def has_standard_keys() -> bool:
    """Keys that are there but broken count, so that the crawl says what is wrong with them."""
    try:
        return standard_keys(Session()) is not None
    except BotoCoreError:
        return True
