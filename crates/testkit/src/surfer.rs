//! The pages without a browser: it keeps cookies, follows redirects and fills in forms.

use std::collections::BTreeMap;

use url::form_urlencoded::Serializer;

use crate::{Client, PASSWORD, Reply, Shop};

#[derive(Clone)]
pub struct Surfer {
    http: Client,
    pub cookies: BTreeMap<String, String>,
    /// Where the last request ended.
    pub path: String,
}

impl Shop {
    pub fn surfer(&self) -> Surfer {
        let http = self.http.with_header("content-type", "application/x-www-form-urlencoded");
        Surfer { http, cookies: [("language".into(), "en".into())].into(), path: String::new() }
    }

    /// `door` is `/login` or `/admin/login`.
    pub async fn surfer_as(&self, door: &str, login: &str) -> Surfer {
        let mut surfer = self.surfer();
        surfer.submit(door, "login", &[("login", login), ("password", PASSWORD)]).await.page();
        surfer
    }
}

impl Surfer {
    pub async fn get(&mut self, path: &str) -> Reply {
        self.send("GET", path, String::new()).await
    }

    pub async fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.send("POST", path, Serializer::new(String::new()).extend_pairs(fields).finish()).await
    }

    /// Sends a page's form as it is shown, but for what is `typed`.
    pub async fn submit(&mut self, path: &str, form: &str, typed: &[(&str, &str)]) -> Reply {
        let shown = self.form(path, form).await;
        self.fill_in(path, &shown, typed).await
    }

    /// The fields of a page's form as it is shown now.
    pub async fn form(&mut self, path: &str, form: &str) -> Vec<(String, String)> {
        let reply = self.get(path).await;
        reply.page();
        reply.form(form)
    }

    pub async fn fill_in(&mut self, path: &str, shown: &[(String, String)], typed: &[(&str, &str)]) -> Reply {
        let kept = shown.iter().filter(|(name, _)| typed.iter().all(|field| field.0 != name));
        let fields: Vec<_> =
            kept.map(|(name, value)| (&**name, &**value)).chain(typed.iter().copied()).collect();
        self.post(path, &fields).await
    }

    async fn send(&mut self, mut method: &str, path: &str, mut body: String) -> Reply {
        self.path = path.into();
        loop {
            let cookies: Vec<_> =
                self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
            let reply =
                self.http.with_header("cookie", &cookies.join("; ")).send(method, &self.path, body).await;
            for set in reply.headers.get_all("set-cookie") {
                match set.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap() {
                    (name, "") => self.cookies.remove(name),
                    (name, value) => self.cookies.insert(name.into(), value.into()),
                };
            }
            if reply.status != 303 {
                return reply;
            }
            (method, body, self.path) = ("GET", String::new(), reply.header("location").into());
        }
    }
}

impl Reply {
    /// The fields of one of the page's forms.
    pub fn form(&self, name: &str) -> Vec<(String, String)> {
        let (page, marker) = (self.text(), format!("name=\"_form\" value=\"{name}\""));
        let html = page.split("</form>").find(|html| html.contains(&marker));
        fields_of(
            html.unwrap_or_else(|| panic!("the page has no form {name}")).rsplit("<form").next().unwrap(),
        )
    }

    /// The text of an answer that must be a page.
    #[track_caller]
    pub fn page(&self) -> String {
        let text = self.text();
        assert_eq!(
            self.status,
            200,
            "{}",
            text.split("<main").last().unwrap().split_whitespace().take(60).collect::<Vec<_>>().join(" ")
        );
        text
    }
}

/// The values of an attribute throughout some markup.
pub fn attributes(html: &str, name: &str) -> Vec<String> {
    html.split(&format!(" {name}=\""))
        .skip(1)
        .map(|rest| unescaped(rest.split('"').next().unwrap()))
        .collect()
}

fn unescaped(text: &str) -> String {
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    entities.iter().fold(text.into(), |text, (entity, sign)| text.replace(entity, sign))
}

fn fields_of(form: &str) -> Vec<(String, String)> {
    let (mut fields, mut select) = (Vec::<(String, String)>::new(), 0);
    for (tag, content) in form.split('<').filter_map(|part| part.split_once('>')) {
        let first = |name| attributes(tag, name).pop().unwrap_or_default();
        let has = |flag| tag.split_whitespace().any(|word| word == flag);
        match tag.split_whitespace().next().unwrap_or_default() {
            "input" if has("checked") || !has("type=\"checkbox\"") => {
                fields.push((first("name"), first("value")))
            }
            "textarea" => fields.push((first("name"), unescaped(content))),
            "select" => {
                fields.push((first("name"), String::new()));
                select = 0;
            }
            "option" => {
                select += 1;
                if select == 1 || has("selected") {
                    fields.last_mut().unwrap().1 = first("value");
                }
            }
            _ => {}
        }
    }
    fields
}
