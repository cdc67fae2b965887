//! The merchant's accounts with payment providers and carriers. Secrets are plain text to the parser,
//! which would print a value that it refuses; `accounts` checks them.

use clap::{Args, ValueEnum};

#[derive(Args)]
#[command(next_help_heading = "Payment providers and carriers")]
pub struct Providers {
    /// How long a payment provider or a carrier may take to answer
    #[arg(long, default_value_t = 5, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=10))]
    pub provider_deadline: u64,
    #[command(flatten)]
    pub alipay: Alipay,
    #[command(flatten)]
    pub wechat: Wechat,
    #[command(flatten)]
    pub sender: Sender,
    #[command(flatten)]
    pub sf: Sf,
    #[command(flatten)]
    pub sto: Sto,
    #[command(flatten)]
    pub jd: Jd,
}

#[derive(Args)]
#[command(next_help_heading = "Alipay (a key or certificate is its text, or a file's path)")]
pub struct Alipay {
    /// APPID
    #[arg(long, value_name = "ID")]
    pub alipay_app_id: Option<String>,
    /// The application's private key (应用私钥)
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub alipay_private_key: Option<String>,
    /// Alipay's public key (支付宝公钥), or in certificate mode Alipay's certificate (支付宝公钥证书)
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub alipay_public_key: Option<String>,
    /// Certificate mode: the application's certificate (应用公钥证书)
    #[arg(long, value_name = "CERTIFICATE", allow_hyphen_values = true)]
    pub alipay_app_certificate: Option<String>,
    /// Certificate mode: Alipay's root certificates (支付宝根证书)
    #[arg(long, value_name = "CERTIFICATE", allow_hyphen_values = true)]
    pub alipay_root_certificate: Option<String>,
    /// The account that must receive the money (PID, 2088…)
    #[arg(long, value_name = "ID")]
    pub alipay_seller_id: Option<String>,
    /// The products that the merchant has signed for
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', default_value = "page,wap,qr")]
    pub alipay_products: Vec<AlipayProduct>,
    /// Another gateway than the live one
    #[arg(long, value_name = "URL")]
    pub alipay_gateway: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum AlipayProduct {
    Page,
    Wap,
    Qr,
}

#[derive(Args)]
#[command(next_help_heading = "WeChat Pay (a key or certificate is its text, or a file's path)")]
pub struct Wechat {
    /// The AppID that is bound to the merchant
    #[arg(long, value_name = "ID")]
    pub wechat_app_id: Option<String>,
    /// 商户号
    #[arg(long, value_name = "ID")]
    pub wechat_merchant_id: Option<String>,
    /// apiclient_key.pem
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub wechat_private_key: Option<String>,
    /// apiclient_cert.pem
    #[arg(long, value_name = "CERTIFICATE", allow_hyphen_values = true)]
    pub wechat_certificate: Option<String>,
    /// The APIv3 key (APIv3 密钥): 32 characters
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    pub wechat_api_key: Option<String>,
    /// WeChat Pay's public key (微信支付公钥)
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub wechat_public_key: Option<String>,
    /// Its id, PUB_KEY_ID_…
    #[arg(long, value_name = "ID")]
    pub wechat_public_key_id: Option<String>,
    /// Instead of the public key, or beside it: WeChat Pay's platform certificates (平台证书)
    #[arg(long, value_name = "CERTIFICATE", allow_hyphen_values = true)]
    pub wechat_platform_certificate: Option<String>,
    /// Another gateway than the live one
    #[arg(long, value_name = "URL")]
    pub wechat_gateway: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "The sender on waybills")]
pub struct Sender {
    /// 寄件人
    #[arg(long, value_name = "TEXT")]
    pub sender_name: Option<String>,
    /// A mobile or landline number
    #[arg(long, value_name = "NUMBER")]
    pub sender_phone: Option<String>,
    /// Such as 浙江省
    #[arg(long, value_name = "TEXT")]
    pub sender_province: Option<String>,
    /// Such as 杭州市
    #[arg(long, value_name = "TEXT")]
    pub sender_city: Option<String>,
    /// Such as 西湖区
    #[arg(long, value_name = "TEXT")]
    pub sender_district: Option<String>,
    /// The rest of the address
    #[arg(long, value_name = "TEXT")]
    pub sender_street: Option<String>,
    /// The weight declared for every parcel. Carriers bill by their own scales
    #[arg(long, default_value_t = 1_000, value_name = "GRAMS", value_parser = clap::value_parser!(u32).range(10..=100_000))]
    pub parcel_grams: u32,
}

#[derive(Args)]
#[command(next_help_heading = "SF Express")]
pub struct Sf {
    /// 顾客编码
    #[arg(long, value_name = "ID")]
    pub sf_partner_id: Option<String>,
    /// 校验码
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    pub sf_check_word: Option<String>,
    /// The application signs with 简易MD5 instead of 标准MD5
    #[arg(long)]
    pub sf_simple_md5: bool,
    /// 月结卡号 [default: the sender pays the courier]
    #[arg(long, value_name = "NUMBER")]
    pub sf_monthly_card: Option<String>,
    /// The expressTypeId in the contract
    #[arg(long, default_value_t = 2, value_name = "NUMBER")]
    pub sf_product: u32,
    /// Another gateway than the live one
    #[arg(long, value_name = "URL")]
    pub sf_gateway: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "STO Express")]
pub struct Sto {
    /// AppKey
    #[arg(long, value_name = "ID")]
    pub sto_app_key: Option<String>,
    /// SecretKey
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    pub sto_secret: Option<String>,
    /// 资源编码 [default: the AppKey]
    #[arg(long, value_name = "CODE")]
    pub sto_resource_code: Option<String>,
    /// 订单来源, fixed when subscribing to the API
    #[arg(long, value_name = "CODE")]
    pub sto_order_source: Option<String>,
    /// The e-waybill account's branch (网点编码)
    #[arg(long, value_name = "CODE")]
    pub sto_site_code: Option<String>,
    /// The e-waybill account's customer (客户编码)
    #[arg(long, value_name = "CODE")]
    pub sto_customer: Option<String>,
    /// The e-waybill account's password (电子面单密码)
    #[arg(long, value_name = "PASSWORD", allow_hyphen_values = true)]
    pub sto_site_password: Option<String>,
    /// Another gateway than the live one
    #[arg(long, value_name = "URL")]
    pub sto_gateway: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "JD Logistics")]
pub struct Jd {
    /// AppKey
    #[arg(long, value_name = "ID")]
    pub jd_app_key: Option<String>,
    /// AppSecret
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    pub jd_app_secret: Option<String>,
    /// From the merchant's authorisation. It lasts a year
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    pub jd_access_token: Option<String>,
    /// 客户编码
    #[arg(long, value_name = "CODE")]
    pub jd_customer_code: Option<String>,
    /// The productCode in the contract
    #[arg(long, default_value = "ed-m-0001", value_name = "CODE")]
    pub jd_product: String,
    /// Another gateway than the live one
    #[arg(long, value_name = "URL")]
    pub jd_gateway: Option<String>,
}
