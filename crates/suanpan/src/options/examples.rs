//! What `--help` says after the options.

pub const SUANPAN: &str = "\
Start here:
  suanpan serve --demo    a sample shop with play money, at http://127.0.0.1:8080
  suanpan help serve      the options of a command

Every option is also a variable and a key of the --config file, and the first of these wins:
  --public-url URL    SUANPAN_PUBLIC_URL=URL    public_url = \"URL\"
Keep secrets in the last two, since other users of the machine can read a command line.

Exit codes: 0 done, 1 done and found problems, 2 could not be done.";

pub const SERVE: &str = "\
Examples:
  suanpan serve --demo
  suanpan serve --data shop --public-url https://shop.example.com --trusted-proxy 127.0.0.1
  SUANPAN_DATABASE=postgres://suanpan@127.0.0.1/shop suanpan serve

Every option is also a variable (SUANPAN_PUBLIC_URL) and a key of the --config file (public_url).";

pub const AUDIT: &str = "\
Examples:
  suanpan audit --data shop
  suanpan audit --remote http://127.0.0.1:9090    a split shop, with SUANPAN_CLUSTER_SECRET set";

pub const BACKUP: &str = "\
Example:
  suanpan backup monday.backup --data shop";

pub const RESTORE: &str = "\
Examples:
  suanpan restore monday.backup --data restored
  suanpan restore monday.backup --database postgres://suanpan@127.0.0.1/restored";

pub const COPY: &str = "\
Example:
  suanpan copy --data shop --to postgres://suanpan@127.0.0.1/shop";

pub const RESET_PASSWORD: &str = "\
Example:
  suanpan reset-password admin --data shop";

pub const COMPLETIONS: &str = "\
Example:
  source <(suanpan completions bash)";
