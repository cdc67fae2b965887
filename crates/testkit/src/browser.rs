//! Headless Chromium, driven over WebDriver. `chromedriver` must be on the PATH.

use std::path::PathBuf;

use fantoccini::{ClientBuilder, Locator, elements::Element};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::json;

use crate::{Client, Fields, Process, Shop, eventually, free_port, unique};

pub struct Browser {
    session: fantoccini::Client,
    origin: String,
    driver: Process,
    session_path: String,
}

impl Browser {
    pub async fn open(shop: &Shop, language: &str, javascript: bool) -> Self {
        let (port, name) = (free_port(), unique());
        let log = shop.folder().join(format!("{name}.log"));
        let mut driver =
            Process::new("chromedriver", port, "chromedriver", vec![format!("--port={port}")], log);
        driver.spawn();
        driver.wait_until_ready("/status").await;

        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--window-size=1280,900",
            // Chromium then ends with its driver.
            "--remote-debugging-pipe",
        ];
        // Chromium refuses to start as root with its sandbox on.
        args.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let prefs = json!({
            "intl.accept_languages": language,
            "profile.managed_default_content_settings.javascript": if javascript { 1 } else { 2 },
            "download.default_directory": shop.folder(),
        });
        let capabilities = json!({
            "goog:chromeOptions": {"args": args, "prefs": prefs},
            "goog:loggingPrefs": {"browser": "WARNING"},
        });
        let session = ClientBuilder::new(HttpConnector::new())
            .capabilities(capabilities.as_object().unwrap().clone())
            .connect(&format!("http://127.0.0.1:{port}"))
            .await
            .unwrap();
        let session_path = format!("/session/{}", session.session_id().await.unwrap().unwrap());
        Self { session, origin: format!("http://127.0.0.1:{}", shop.http.port), driver, session_path }
    }

    pub async fn go(&self, path: &str) {
        self.session.goto(&format!("{}{path}", self.origin)).await.unwrap();
    }

    pub async fn path(&self) -> String {
        self.session.current_url().await.unwrap().path().into()
    }

    async fn find(&self, xpath: &str) -> Element {
        match self.session.wait().for_element(Locator::XPath(xpath)).await {
            Ok(element) => element,
            Err(error) => panic!("{xpath}: {error}; the page says: {}", self.text().await),
        }
    }

    /// Clicks the last link, button or label that shows this text, so the page's own wins over the menu's.
    pub async fn click(&self, text: &str) {
        let clickable = "self::a or self::button or self::label or self::summary";
        self.find(&format!("(//*[{clickable}][contains(normalize-space(), '{text}')])[last()]"))
            .await
            .click()
            .await
            .unwrap();
    }

    /// Clicks the button in the list item that shows `beside`.
    pub async fn click_beside(&self, beside: &str, text: &str) {
        self.find(&format!("//li[contains(., '{beside}')]//button[contains(., '{text}')]"))
            .await
            .click()
            .await
            .unwrap();
    }

    pub async fn fill(&self, name: &str, text: &str) {
        let field = self.find(&format!("(//main//*[@name='{name}'][not(@type='hidden')])[last()]")).await;
        if field.tag_name().await.unwrap() == "select" {
            return field.select_by_label(text).await.unwrap();
        }
        field.clear().await.unwrap();
        field.send_keys(text).await.unwrap();
    }

    pub async fn upload(&self, name: &str, file: PathBuf) {
        self.find(&format!("//input[@name='{name}']")).await.send_keys(file.to_str().unwrap()).await.unwrap();
    }

    async fn text(&self) -> String {
        let Ok(body) = self.session.find(Locator::Css("body")).await else { return String::new() };
        body.text().await.unwrap_or_default()
    }

    pub async fn sees(&self, wanted: &str) {
        eventually("the page", wanted, async || {
            Some(self.text().await).filter(|text| !text.contains(wanted)).unwrap_or(wanted.into())
        })
        .await;
    }

    /// For what follows an order by its events.
    pub async fn reloads_until(&self, wanted: &str) {
        eventually(wanted, true, async || {
            self.session.refresh().await.unwrap();
            self.text().await.contains(wanted)
        })
        .await;
    }

    /// Requires that the browser's console has had no warning or error.
    pub async fn close(self) {
        let path = format!("{}/se/log", self.session_path);
        let log = Client::new(self.driver.port, "").post(&path, json!({"type": "browser"})).await.ok();
        self.session.close().await.unwrap();
        assert_eq!(log.list("value"), [""; 0]);
    }
}
